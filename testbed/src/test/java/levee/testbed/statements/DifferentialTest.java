package levee.testbed.statements;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The check notices differences. The stand-in reads SQL with Levee's own reader, so this tests the
 * check alone; only a real node can test the reader.
 */
class DifferentialTest {
  private static final String MORNING =
      "SELECT * FROM levee_sql_gauge WHERE station = 'weir'"
          + " AND time >= '2017-03-14 09:00' AND time < '2017-03-14 12:00'";

  private StandIn node;
  private Oracle oracle;

  @BeforeEach
  void plant() throws IOException {
    node = new StandIn(new StandInSettings(StandInSettings.Limits.STOCK, 0, 1));
    oracle = new Oracle(node.address());
    oracle.plant();
  }

  @AfterEach
  void stop() throws IOException {
    oracle.close();
    node.close();
  }

  private Outcome outcome(ZoneOffset zone, String sql) throws IOException {
    return new Differential(oracle, zone)
        .compare(Encoding.TTB, ByteString.copyFromUtf8(sql))
        .outcome();
  }

  @Test
  void aRangeReadInAnotherZoneIsAMisreading() throws IOException {
    assertThat(outcome(oracle.zone(), MORNING)).isEqualTo(Outcome.SAME_ANSWER);
    assertThat(outcome(ZoneOffset.ofHours(1), MORNING)).isEqualTo(Outcome.MISREAD);
  }

  @Test
  void aRowThatWasNotPlantedIsAMisreading() throws IOException {
    oracle.rows(
        ByteString.copyFromUtf8("INSERT INTO levee_sql_gauge VALUES ('weir', '2017-03-14 10:00')"));
    assertThat(outcome(ZoneOffset.UTC, MORNING)).isEqualTo(Outcome.MISREAD);
  }

  @Test
  void aRowWrittenAtAnotherTimeIsAMisreading() throws IOException {
    String insert = "INSERT INTO levee_sql_scratchpad VALUES ('a', '2017-03-14 10:00')";
    assertThat(outcome(ZoneOffset.UTC, insert)).isEqualTo(Outcome.SAME_ANSWER);
    assertThat(outcome(ZoneOffset.ofHours(1), insert)).isEqualTo(Outcome.MISREAD);
  }

  @Test
  void aStatementThatRunsButIsRefusedIsAFault() throws IOException {
    String sql = MORNING.replace("'2017-03-14 12:00'", "'2017-03-14 12:00Z'");
    assertThat(outcome(ZoneOffset.ofHours(-5), sql)).isEqualTo(Outcome.WRONGLY_REFUSED);
  }

  @Test
  void aDangerToTheNodeIsNeverSent() throws IOException {
    node.kill();
    assertThat(outcome(ZoneOffset.UTC, MORNING + " LIMIT 1 OFFSET -1")).isEqualTo(Outcome.NOT_SENT);
  }

  @Test
  void aSeedFixesTheStatements() {
    assertThat(statements(1)).isEqualTo(statements(1)).isNotEqualTo(statements(2));
  }

  private static List<ByteString> statements(long seed) {
    return Stream.generate(new StatementGenerator(RiakVersion.TS_3_0, seed)::next)
        .limit(200)
        .toList();
  }
}
