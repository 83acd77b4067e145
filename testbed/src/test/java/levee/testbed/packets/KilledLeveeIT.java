package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import levee.testbed.fleet.RedisProcess;
import levee.testbed.process.LeveeProcess;
import org.junit.jupiter.api.Test;

/** Two Levees share a ledger, and the one in a process of its own gets {@code kill -9}. */
class KilledLeveeIT {
  private static final int ROWS = 30_000;

  @Test
  void whatAKilledLeveeHeldStaysChargedAndThenLapses() throws Exception {
    try (var redis = new RedisProcess();
        var rig = new Rig(1).withRows(ROWS)) {
      rig.start("budget", "2GB", "ledger.url", redis.url(), "ledger.instances", "2");
      ByteBuf unanswered = query(select(ROWS - 1));
      rig.on(visit -> visit.request().equals(unanswered), visit -> {});
      var flags = List.of("--budget", "2GB", "--ledger", redis.url());
      var settings = Map.of("LEVEE_LEDGER_INSTANCES", "2");
      try (var doomed = LeveeProcess.launch(rig.tap(0).address(), flags, settings);
          Wire client = Wire.to(doomed.address());
          Wire other = rig.connect()) {
        doomed.awaitReady();
        await(() -> rig.metric("levee_fleet_state", "shared") == 1);
        client.send(unanswered);
        await(() -> !rig.visits(visit -> visit.request().equals(unanswered)).isEmpty());
        await(() -> rig.metric("levee_fleet_peer_queries") == 1);

        doomed.handle().destroyForcibly();
        assertThat(client.endsHere()).isTrue();
        assertThat(rig.metric("levee_ledger_reserved_bytes")).isGreaterThan(32e6);

        await(() -> rig.metric("levee_ledger_reserved_bytes") == 0);
        await(() -> rig.metric("levee_fleet_instances") == 1);
        assertThat(other.ask(query(select(ROWS))).rows()).isEqualTo(ROWS);
      }
    }
  }
}
