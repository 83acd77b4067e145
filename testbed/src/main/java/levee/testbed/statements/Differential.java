package levee.testbed.statements;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlException.Harm;
import levee.protocol.sql.SqlParser;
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

  /** Looks for a difference between Levee's reading and the node's answer. */
  private interface Proof {
    Optional<String> difference(Reply answer) throws IOException;
  }

  private sealed interface Reading {}

  private record Accepted(Proof proof) implements Reading {}

  private record Refused(int code, Harm harm, String why) implements Reading {}

  private static final Refused NOT_IN_PROTOBUF =
      new Refused(RiakError.GENERAL, Harm.CONNECTION, "protobuf cannot hold its rows");

  private final Oracle oracle;
  private final ZoneOffset zone;

  Differential(Oracle oracle, ZoneOffset zone) {
    this.oracle = oracle;
    this.zone = zone;
  }

  Finding compare(Encoding encoding, ByteString sql) throws IOException {
    Reading reading = read(encoding, sql);
    if (reading instanceof Refused refused && refused.harm() == Harm.NODE) {
      return Outcome.NOT_SENT.because(refused.why());
    }
    Reply answer = oracle.ask(encoding, sql);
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
    return ((Accepted) reading)
        .proof()
        .difference(answer)
        .map(Outcome.MISREAD::because)
        .orElse(Outcome.SAME_ANSWER.because(""));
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

  private Reading read(Encoding encoding, ByteString sql) {
    try {
      Statement statement = SqlParser.parse(RiakVersion.TS_1_5, sql);
      if (statement instanceof Statement.Other other) {
        return new Refused(other.riakCode(), Harm.NONE, other.reason());
      }
      Reading reading = read(statement, sql);
      boolean crashes = encoding == Encoding.PROTOBUF && statement.crashesProtobuf();
      return crashes && reading instanceof Accepted ? NOT_IN_PROTOBUF : reading;
    } catch (SqlException e) {
      return new Refused(e.riakCode(), e.harm(), String.valueOf(e.getMessage()));
    }
  }

  private Reading read(Statement statement, ByteString sql) throws SqlException {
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
      return new Accepted(answer -> new ScanProof(oracle, table, scan).difference(sql, answer));
    }
    if (statement instanceof Statement.Insert insert) {
      List<List<Value>> rows = WriteReader.rows(insert, schema, zone);
      return new Accepted(answer -> new WriteProof(oracle, table).missing(rows));
    }
    if (statement instanceof Statement.Delete delete) {
      List<Value> key = WriteReader.key(delete, schema, zone);
      return new Accepted(answer -> new WriteProof(oracle, table).remaining(key));
    }
    ScanReader.check((Statement.Explain) statement, schema, zone);
    return new Accepted(answer -> Optional.empty());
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
