package levee.proxy.fuzz;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import levee.protocol.merge.MergeException;
import levee.protocol.merge.Merger;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.merge.SlicePlan;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.schema.Column;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.FormWriter;
import levee.protocol.sql.LongInserts;
import levee.protocol.sql.ProbeFilter;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlLimits;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.sql.WriteReader;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Encoding;

/**
 * Takes a statement, and reads it as each version. A scan must read the same after Levee has
 * written it out.
 */
public final class SqlTarget {
  private static final Map<String, TableSchema> TABLES = Seeds.tables();
  private static final ZoneOffset ZONE = ZoneOffset.ofHoursMinutes(5, 30);

  private SqlTarget() {}

  public static void fuzzerTestOneInput(byte[] input) throws SqlException {
    for (RiakVersion version : RiakVersion.values()) {
      check(version, ByteString.copyFrom(input));
    }
  }

  private static void check(RiakVersion version, ByteString sql) throws SqlException {
    checkForm(version, sql);
    Scan scan = read(version, sql);
    if (scan == null || scan.wideRange() != null) {
      return;
    }

    if (SlicePlan.isMergeable(scan)) {
      checkSlices(scan);
    }
    SlicePlan.mayStopEarly(scan);
    Messages.same(SlicePlan.rowsWanted(scan.shape()) < 0, false, "the rows wanted overflow");
    scan.filterKey();
    ByteString count = SqlWriter.count(scan.withFilters(List.of()), scan.range());
    requireSameRows(scan, count, "the count");
    // Written out, a statement may grow past the limits, or be a shade deeper.
    if (!scan.isFilteredByLevee() && sql.size() < SqlLimits.DEFAULT.maxNesting()) {
      requireSameRows(scan, SqlWriter.count(scan, scan.range()), "the filtered count");
    }
    for (ProbeFilter filter : ProbeFilter.of(scan.version())) {
      Scan probe = requireSameRows(scan, SqlWriter.probe(scan, filter), "the probe");
      Messages.same(probe.filtered(), true, "the probe has lost its filter");
    }
  }

  /** A filter that Levee applies must take any row, such as one of NULLs. */
  private static void checkSlices(Scan scan) {
    SlicePlan plan = new SlicePlan(scan);
    List<Column> columns = plan.slice().shape().columns();
    Messages.same(plan.slice().shape().buffered(), false, "a slice is buffered");
    Messages.same(NodeCrashes.ofStatement(plan.slice()).isPresent(), false, "a slice may crash");
    if (scan.isFilteredByLevee()) {
      Merger merger = plan.merger(new ReplyWriter(scan.version(), Encoding.TTB), Long.MAX_VALUE);
      try {
        List<Term> nulls = Collections.nCopies(columns.size(), Term.NIL);
        merger.onRow(Heading.of(columns), Terms.row(scan.version(), nulls));
        merger.endSlice();
        merger.finish();
      } catch (MergeException expected) {
        // Such as a division by zero.
      }
    }
  }

  private static void checkForm(RiakVersion version, ByteString sql) {
    FormWriter writer = new FormWriter();
    try {
      SqlParser.parse(version, sql, SqlLimits.DEFAULT, writer);
    } catch (SqlException expected) {
      // A statement that is rejected has a form too.
    }
    String form = writer.form().text();
    Messages.same(form.matches("[ -~]*"), true, "the form is not printable");
    Messages.same(form.contains("'") && !form.contains("\""), false, "the form holds a string");
  }

  private static Scan requireSameRows(Scan scan, ByteString sql, String what) throws SqlException {
    Scan again =
        ScanReader.read(
            (Statement.Select) SqlParser.parse(scan.version(), sql), scan.schema(), ZONE, null);
    Messages.same(again.series(), scan.series(), what + " reads another series");
    // No row can lie before 1970, so Levee's own statements start there.
    if (scan.range() != null && scan.range().fromMs() >= 0) {
      Messages.same(again.range(), scan.range(), what + " reads another range");
    }
    return again;
  }

  /** Null for any other statement, and for one that is refused in the proper way. */
  static Scan read(RiakVersion version, ByteString sql) {
    try {
      Statement statement = SqlParser.parse(version, sql);
      statement.usesDefaultZone();
      statement.crashesProtobuf();
      if (statement instanceof Statement.Select select) {
        return ScanReader.read(select, table(select.table()), ZONE, null);
      } else if (statement instanceof Statement.Explain explain) {
        ScanReader.check(explain, table(explain.select().table()), ZONE);
      } else if (statement instanceof Statement.Insert insert) {
        checkBatches(insert, sql, WriteReader.rows(insert, table(insert.table()), ZONE));
      } else if (statement instanceof Statement.Delete delete) {
        WriteReader.key(delete, table(delete.table()), ZONE);
      }
      return null;
    } catch (SqlException refused) {
      return null;
    }
  }

  /** The reader of long INSERTs must find the same rows. */
  private static void checkBatches(
      Statement.Insert insert, ByteString sql, List<List<Value>> rows) {
    List<List<Value>> batched = new ArrayList<>();
    try {
      LongInserts.forEachBatch(insert.version(), sql, table(insert.table()), ZONE, batched::addAll);
    } catch (SqlException refused) {
      Messages.same(rows, List.of(), "rows that can be read whole cannot be read in batches");
    }
    Messages.same(batched, rows, "the batches hold other rows");
  }

  private static TableSchema table(String name) {
    return TABLES.getOrDefault(name, TABLES.get("gauge"));
  }
}
