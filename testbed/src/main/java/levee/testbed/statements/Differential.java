package levee.testbed.statements;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.Shape;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlException.Harm;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.sql.WriteReader;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.statements.Outcome.Finding;
import org.jspecify.annotations.Nullable;

/** Gives a statement to Levee's reader and to the node, and compares what they make of it. */
final class Differential {
  private static final int QUERY_BUFFER_CRASHED = 1027;
  private static final int TRIES = 3;

  /** Compares Levee's reading with the node's answer. */
  private interface Proof {
    Finding judge(Reply answer) throws IOException;
  }

  private sealed interface Reading {}

  private record Accepted(Proof proof, Encoding encoding) implements Reading {}

  private record Computed(String why) implements Reading {}

  private record Refused(int code, Harm harm, String why) implements Reading {}

  private static final Refused NOT_IN_PROTOBUF =
      new Refused(RiakError.GENERAL, Harm.CONNECTION, "protobuf cannot hold its rows");

  private final Oracle oracle;
  private final RiakVersion version;
  private final ZoneOffset zone;
  private int passingDifferences;

  Differential(Oracle oracle, ZoneOffset zone) {
    this.version = oracle.version();
    this.oracle = oracle;
    this.zone = zone;
  }

  /**
   * Riak TS 3.0's LevelDB reads a scan's filter from memory that Erlang may have moved meanwhile.
   * Now and then it finds no rows for that reason, so only a difference that stays is Levee's.
   */
  Finding compare(Encoding encoding, ByteString sql) throws IOException {
    Finding finding = compareOnce(encoding, sql);
    for (int tries = 1;
        version != RiakVersion.TS_1_5 && tries < TRIES && differs(finding);
        tries++) {
      finding = compareOnce(encoding, sql);
      passingDifferences += differs(finding) ? 0 : 1;
    }
    return finding;
  }

  /** How many statements differed at first, and not when they were sent again. */
  int passingDifferences() {
    return passingDifferences;
  }

  private static boolean differs(Finding finding) {
    return finding.outcome().fault || finding.outcome() == Outcome.LOST_BY_RIAK;
  }

  private Finding compareOnce(Encoding encoding, ByteString sql) throws IOException {
    Reading reading = read(encoding, sql);
    if (reading instanceof Refused refused && refused.harm() == Harm.NODE) {
      return Outcome.NOT_SENT.because(refused.why());
    }
    if (reading instanceof Computed computed) {
      return Outcome.COMPUTED_BY_LEVEE.because(computed.why());
    }
    Reply answer =
        oracle.ask(reading instanceof Accepted accepted ? accepted.encoding() : encoding, sql);
    RiakError error = answer.error();
    if (reading.equals(NOT_IN_PROTOBUF) && error == null && answer.rows() == 0) {
      return Outcome.NEEDS_A_ROW.because(NOT_IN_PROTOBUF.why());
    }
    if (reading instanceof Refused refused) {
      return compare(refused, error);
    }
    if (error != null) {
      return (harmed(error) ? Outcome.LET_THROUGH : Outcome.LEFT_TO_RIAK).because(error.message());
    }
    return ((Accepted) reading).proof().judge(answer);
  }

  private static Finding verdict(Optional<String> difference) {
    return difference.map(Outcome.MISREAD::because).orElse(Outcome.SAME_ANSWER.because(""));
  }

  private static Finding compare(Refused refused, @Nullable RiakError error) {
    if (error == null) {
      return Outcome.WRONGLY_REFUSED.because(refused.why());
    }
    String both = "Levee: " + refused.why() + "; Riak: " + error.code() + " " + error.message();
    if (refused.harm() != Harm.NONE) {
      return (harmed(error) ? Outcome.CRASH_KEPT_OUT : Outcome.ERROR_KEPT_OUT).because(both);
    }
    if (harmed(error)) {
      return Outcome.LET_THROUGH.because(both);
    }
    return (refused.code() == error.code() ? Outcome.SAME_ERROR : Outcome.WRONG_CODE).because(both);
  }

  private static boolean harmed(RiakError error) {
    return Oracle.crashed(error)
        || error.code() == RiakError.TIMEOUT
        || error.code() == QUERY_BUFFER_CRASHED;
  }

  private Reading read(Encoding encoding, ByteString sql) throws IOException {
    try {
      Statement statement = SqlParser.parse(version, sql);
      if (statement instanceof Statement.Other other) {
        return new Refused(other.riakCode(), Harm.NONE, other.reason());
      }
      Reading reading = read(statement, encoding, sql);
      boolean crashes = encoding == Encoding.PROTOBUF && statement.crashesProtobuf();
      return crashes && reading instanceof Accepted ? NOT_IN_PROTOBUF : reading;
    } catch (SqlException e) {
      return new Refused(e.riakCode(), e.harm(), String.valueOf(e.getMessage()));
    }
  }

  private Reading read(Statement statement, Encoding encoding, ByteString sql)
      throws SqlException, IOException {
    if (statement instanceof Statement.AlterTable) {
      return new Accepted(answer -> verdict(Optional.empty()), encoding);
    }
    String name = table(statement);
    PlantedTable table =
        PlantedTable.ALL.stream()
            .filter(planted -> planted.schema().name().equals(name))
            .findAny()
            .orElse(null);
    if (table == null) {
      return new Refused(RiakError.TABLE_INACTIVE, Harm.NONE, "no such table");
    }
    TableSchema schema = table.schema();
    if (statement instanceof Statement.Select select) {
      Scan scan = ScanReader.read(select, schema, zone, null);
      Optional<String> crash = NodeCrashes.ofShape(scan);
      if (crash.isPresent() && !hasRowsToBeSafe(scan)) {
        return new Computed(crash.get());
      }
      return new Accepted(
          answer -> new ScanProof(oracle, table, scan).judge(sql, answer),
          crash.isPresent() || NodeCrashes.inProtobuf(scan) ? Encoding.TTB : encoding);
    }
    if (statement instanceof Statement.Insert insert) {
      List<List<Value>> rows = WriteReader.rows(insert, schema, zone);
      return new Accepted(answer -> verdict(new WriteProof(oracle, table).missing(rows)), encoding);
    }
    if (statement instanceof Statement.Delete delete) {
      List<Value> key = WriteReader.key(delete, schema, zone);
      return new Accepted(
          answer -> verdict(new WriteProof(oracle, table).remaining(key)), encoding);
    }
    ScanReader.check((Statement.Explain) statement, schema, zone);
    return new Accepted(answer -> verdict(Optional.empty()), encoding);
  }

  /** The proxy never sends such a statement. Here no row changes, so a count can clear it. */
  private boolean hasRowsToBeSafe(Scan scan) throws IOException {
    Shape shape = scan.shape();
    boolean statistics = shape.kind() == Shape.Kind.ORDER_STATISTICS;
    if (!statistics
        && shape.columns().stream().anyMatch(column -> column.name().contains("TIME("))) {
      return false;
    }
    long needed = statistics ? 1 : shape.offset();
    if (needed == 0 || ScanProof.mayLoseRows(scan)) {
      return false;
    }
    Reply count = oracle.ask(Encoding.TTB, SqlWriter.count(scan.asFetched(), scan.range()));
    return count.error() == null
        && new Rewriting(oracle, SlicePlan.allRowsOf(scan)).rows().size() >= needed;
  }

  private static String table(Statement statement) {
    if (statement instanceof Statement.Select select) {
      return select.table();
    }
    if (statement instanceof Statement.Explain explain) {
      return explain.select().table();
    }
    return statement instanceof Statement.Insert insert
        ? insert.table()
        : ((Statement.Delete) statement).table();
  }
}
