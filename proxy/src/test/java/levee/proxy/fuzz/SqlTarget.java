package levee.proxy.fuzz;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.sql.WriteReader;

/** Takes a statement. A scan must read the same after Levee has written it out. */
public final class SqlTarget {
  private static final Map<String, TableSchema> TABLES = Seeds.tables();
  private static final ZoneOffset ZONE = ZoneOffset.ofHoursMinutes(5, 30);

  private SqlTarget() {}

  public static void fuzzerTestOneInput(byte[] input) throws SqlException {
    Scan scan = read(ByteString.copyFrom(input));
    if (scan == null || scan.wideRange() != null) {
      return;
    }

    SlicePlan.obstacle(scan, 1_000_000);
    scan.filterKey();
    Scan unfiltered =
        new Scan(
            scan.schema(),
            scan.series(),
            scan.range(),
            null,
            List.of(),
            scan.shape(),
            scan.select());
    ByteString count =
        SqlWriter.select(unfiltered, scan.range(), List.of(Expr.COUNT_ALL), List.of());
    Scan again =
        ScanReader.read((Statement.Select) SqlParser.parse(count), scan.schema(), ZONE, null);
    Messages.same(again.series(), scan.series(), "the count reads another series");
    // No row can lie before 1970, so Levee's own statements start there.
    if (scan.range() != null && scan.range().fromMs() >= 0) {
      Messages.same(again.range(), scan.range(), "the count reads another range");
    }
  }

  /** Null for any other statement, and for one that is refused in the proper way. */
  static Scan read(ByteString sql) {
    try {
      Statement statement = SqlParser.parse(sql);
      statement.usesDefaultZone();
      statement.crashesProtobuf();
      if (statement instanceof Statement.Select select) {
        return ScanReader.read(select, table(select.table()), ZONE, null);
      } else if (statement instanceof Statement.Explain explain) {
        ScanReader.check(explain, table(explain.select().table()), ZONE);
      } else if (statement instanceof Statement.Insert insert) {
        WriteReader.rows(insert, table(insert.table()), ZONE);
      } else if (statement instanceof Statement.Delete delete) {
        WriteReader.key(delete, table(delete.table()), ZONE);
      }
      return null;
    } catch (SqlException refused) {
      return null;
    }
  }

  private static TableSchema table(String name) {
    return TABLES.getOrDefault(name, TABLES.get("gauge"));
  }
}
