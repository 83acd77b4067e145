package levee.testbed.packets;

import static java.util.stream.Collectors.joining;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.START_MS;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import levee.protocol.schema.RiakVersion;
import levee.testbed.client.HttpSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A node takes hundreds of bytes for each of a statement's, whether or not it scans anything. */
class LongStatementTest extends RigTest {
  private static String junk(int bytes) {
    return "SHOW TABLES " + "*".repeat(bytes);
  }

  @ParameterizedTest
  @EnumSource
  void oneThatIsTooLargeIsRefusedAtBothDoors(RiakVersion version) throws Exception {
    rig(version).withRows(0).cap(100).startHttp("budget", "100MB");
    String explain = "EXPLAIN " + select("x".repeat(900_000), 0, 1000);
    try (Wire client = rig.connect();
        HttpSocket http = rig.connectHttp()) {
      for (String sql : List.of(explain, junk(900_000))) {
        assertThat(client.ask(query(sql)).error().message())
            .contains("too large", "predicted 810 MB", "Send a shorter statement");
        assertThat(http.query(sql).status()).isEqualTo(422);
      }
      String padded = "SHOW TABLES" + " ".repeat(50_000);
      assertThat(client.ask(query(padded)).rows()).isEqualTo(1);
      assertThat(http.query(padded).text()).contains("flow");
      assertThat(rig.explain("", padded + " ".repeat(150_000)).get("reason").asText())
          .isEqualTo("too_large");
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aLongInsertIsNeverRefusedForMemory() throws IOException {
    rig(1).withRows(0).start("budget", "40MB");
    String insert =
        LongStream.range(0, 9000)
            .mapToObj(i -> "('a', %d, 1.5)".formatted(START_MS + i))
            .collect(joining(",", "INSERT INTO flow VALUES ", ""));
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(insert)).error()).isNull();
      assertThat(client.ask(query(select("a", 8990, 9000))).rows()).isEqualTo(10);
    }
  }

  @Test
  void thoseThatFitOnlyOneAtATimeTakeTurns() throws IOException {
    rig(TS_3_0).withRows(0).startCapped(150, "max_wait", "1m");
    List<Wire> clients = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      clients.add(rig.connect());
      clients.get(i).send(query("SHOW TABLES" + " ".repeat(130_000)));
    }
    for (Wire client : clients) {
      try (client) {
        assertThat(client.receive().error()).isNull();
      }
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void observeModeRelaysOneAndCountsIt() throws Exception {
    rig(1).withRows(0).start("budget", "100MB", "mode", "observe");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query("SHOW TABLES" + " ".repeat(200_000))).rows()).isEqualTo(1);
      assertThat(rig.metric("levee_verdicts_total", "would_refuse", "too_large")).isEqualTo(1);
    }
  }
}
