package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A survey counts ahead, and what it counts is kept. */
class SurveyTest extends RigTest {
  private static final String TWO_DAYS = "/api/v1/survey?table=flow&from=2017-03-14&to=2017-03-15";

  @TempDir Path folder;

  private String lastLine(String parameters) throws Exception {
    return rig.admin()
        .post(TWO_DAYS + parameters, "")
        .body()
        .lines()
        .reduce((first, second) -> second)
        .orElseThrow();
  }

  @Test
  void itsCountsOutlastARestartAndItNamesSeriesWithNoRows() throws Exception {
    rig(1).withRows(5000).startCapped(300, "state_dir", folder.toString());

    assertThat(lastLine("&series=a,typo")).contains("\"rows\":2880", "\"empty\":[\"typo\"]");

    rig.restartCapped(300, "state_dir", folder.toString());
    assertThat(rig.explain("", select(2880)).get("rows").asLong()).isEqualTo(2880);
    assertThat(rig.metric("levee_count_queries_total")).isZero();
  }

  @Test
  void withNoSeriesNamedItRecountsThoseSeenInWindowsOfTheInterval() throws Exception {
    rig(1).withRows(100).start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("a", 0, 2 * DAY_MS))).rows()).isEqualTo(100);
    }
    rig.load("flow", rows("a", DAY_MS, 1000, 700));

    assertThat(lastLine("&interval=6h")).contains("\"rows\":800");
    assertThat(rig.metric("levee_count_queries_total")).isGreaterThanOrEqualTo(8);
  }

  @Test
  void aDenseSeriesIsCountedWithinTheBudget() throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 5000, 10, 60_000));
    rig.startCapped(150);

    assertThat(lastLine("&series=a")).contains("\"rows\":60000");
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aFailedCountFailsItInRiaksWords() throws Exception {
    rig(1).withRows(100).start();
    rig.on(
        visit -> visit.mentions("SELECT *"),
        visit -> visit.levee().send(Packets.error(0, "permission denied", Encoding.TTB)));

    assertThat(lastLine("&series=a")).contains("a count failed: permission denied");
  }
}
