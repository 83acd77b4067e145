package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.rivers.Loader;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Deployment.Shared.class)
@EnabledIfSystemProperty(named = "levee.node", matches = ".+", disabledReason = "needs a real node")
class StandInFidelityIT {
  @Test
  void theStandInAnswersWithARealNodesBytes(Deployment deployment) throws Exception {
    List<String> statements =
        List.of(
            "DESCRIBE " + deployment.table,
            deployment.select("*", 40),
            deployment.select("*, time, 7, 'text'", 2),
            deployment.select("flow / 3, battery / 7, battery * 0.5, temperature - 1, -level", 9),
            deployment.select("*", 30) + " AND (temperature > 3.5 OR quality != 'good')",
            deployment.select("*", 30) + " AND temperature IS NULL AND verified = true",
            deployment.select("*", 30) + " AND battery < 0",
            deployment.select("COUNT(temperature), MIN(flow), MAX(time), AVG(battery)", 90),
            // Across quanta Riak adds in the order in which subqueries end, so doubles vary.
            deployment.select("SUM(flow), AVG(temperature), STDDEV(level), STDDEV_POP(battery)", 5),
            deployment.select("COUNT(*), SUM(level), MAX(battery) + 1", 5) + " AND battery < 0",
            deployment.select("station, COUNT(*)", 30) + " GROUP BY station",
            deployment.select("time, temperature", 2) + " ORDER BY temperature DESC, time",
            deployment.select("time, quality", 2) + " ORDER BY quality, time DESC LIMIT 9 OFFSET 4",
            deployment.select("level / 0", 1));
    try (var standIn =
            new StandIn(
                new StandInSettings(StandInSettings.Limits.RAISED, 0, 1)
                    .withVersion(deployment.version));
        var simulated = new RiakConnection(standIn.address());
        var real = new RiakConnection(deployment.node)) {
      Loader.load(standIn.address(), deployment.table, 7, deployment.readings);
      for (Encoding encoding : Encoding.values()) {
        for (String sql : statements) {
          Reply riaks = real.query(encoding, sql);
          assertThat(simulated.query(encoding, sql))
              .as("%s: %s", sql, riaks.error())
              .isEqualTo(riaks);
        }
        // This is past the highest max_quanta_span. The error names the node's own.
        String tooWide = deployment.select("*", 80_000);
        RiakError riaks = real.query(encoding, tooWide).error();
        assertThat(simulated.query(encoding, tooWide).error())
            .isEqualTo(
                new RiakError(riaks.code(), riaks.message().replaceFirst("max \\d+", "max 5000")));
      }
    }
  }
}
