package levee.testbed.packets;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;

/** A filter can end a real 3.0 node, so Levee applies it, and the client gets the same answer. */
class Riak3FiltersTest extends RigTest {
  private static final String DAY = select("a", 0, DAY_MS);

  /** Levels are spread evenly from 0 to 100,000. */
  private static final String DENSE_DAY = select("dense", 0, DAY_MS);

  private List<Tap.Visit> filtersSent() {
    return rig.visits(
        visit ->
            visit.mentions(" level ")
                || visit.mentions("\"level\" <")
                || visit.mentions("\"level\" >"));
  }

  @Test
  void theReplyIsTheNodesOwnThoughTheNodeSeesNoFilter() throws IOException {
    rig(TS_3_0).withRows(500).start();
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      for (Encoding encoding : Encoding.values()) {
        for (String sql :
            List.of(
                DAY + " AND level > 100.0",
                DAY + " AND level > 999.0",
                DAY.replace("*", "time, 1.0 / (level + 0.0), 'm'") + " AND level > 0.0",
                DAY.replace("*", "level / (level + 0.0)") + " AND level < 9.0",
                DAY.replace("*", "COUNT(*), AVG(level), STDDEV(level)") + " AND level < 9.9",
                DAY.replace("*", "COUNT(*), SUM(level)") + " AND level < 0.0",
                DAY + " AND level < 9.0 ORDER BY level DESC LIMIT 2")) {
          assertThat(client.ask(query(encoding, sql)))
              .as(sql)
              .isEqualTo(direct.ask(query(encoding, sql)));
        }
      }
    }
    assertThat(filtersSent()).isEmpty();
  }

  @Test
  void aQueryIsAsLargeAsTheRowsThatPass() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("dense", 0, 2000, 43_200));
    rig.startCapped(40);
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      String few = DENSE_DAY + " AND level < 100.0";
      assertThat(client.ask(query(few))).isEqualTo(direct.ask(query(few)));
      assertThat(client.ask(query(DENSE_DAY + " AND level > 100.0")).refused()).isTrue();
    }
    assertThat(filtersSent()).isEmpty();
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aLongFilterCostsTheNodeNothingThoughALongSelectListDoes() throws IOException {
    rig(TS_3_0).withRows(500).startCapped(100);
    String literal = "'" + "x".repeat(500_000) + "'";
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(DAY + " AND station != " + literal)).rows()).isEqualTo(500);
      assertThat(client.ask(query(DAY.replace("*", literal))).refused()).isTrue();
    }
  }

  @Test
  void explainCountsTheRowsThatPass() throws Exception {
    rig(TS_3_0).withRows(500).start();

    JsonNode plan = rig.explain("", DAY + " AND level < 10.0");

    assertThat(plan.path("rows").asLong()).isEqualTo(40);
    assertThat(plan.path("verdict").asText()).isEqualTo("slice");
    assertThat(filtersSent()).isEmpty();
  }

  @Test
  void aLimitThatFewRowsMeetTakesEverLargerSlices() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("dense", 0, 4000, 21_600));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(DENSE_DAY + " AND level < 0.0 LIMIT 1")).rows()).isZero();
    }
    assertThat(rig.visits(visit -> visit.mentions("dense") && !visit.isProbe()))
        .hasSizeBetween(2, 30);
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void observeModeRelaysAFilter() throws IOException {
    rig(TS_3_0).withRows(500).start("mode", "observe");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(DAY + " AND level < 10.0")).rows()).isEqualTo(40);
    }
    assertThat(filtersSent()).hasSize(1);
  }
}
