package levee.testbed.e2e;

import static levee.protocol.wire.Encoding.TTB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.NodeExporter;
import levee.testbed.process.Programs;
import levee.testbed.process.PrometheusProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Headroom from a real Prometheus, which scrapes figures that the test chooses. */
@ExtendWith(Deployment.Shared.class)
class HeadroomIT {
  private static final long TOTAL_BYTES = 8_000_000_000L;

  private final AtomicLong freeBytes = new AtomicLong(2_000_000_000L);

  @Test
  @SuppressWarnings("try") // Prometheus is stopped before its block ends, on purpose.
  void aLargeQueryFollowsTheHeadroomWhileASmallOneGoesOn(Deployment deployment) throws Exception {
    Programs.require("prometheus");
    String large = deployment.select("*", 450);
    String small = deployment.select("*", 1);
    String instance = deployment.node.getAddress().getHostAddress() + ":9100";
    try (var exporter = new NodeExporter(Addresses.loopback(0), this::usage);
        var prometheus =
            PrometheusProcess.scrape(Duration.ofMillis(500), Map.of(instance, exporter.address()));
        var levee =
            deployment.launch(
                Map.of("LEVEE_PROMETHEUS_MAX_AGE", "8s"), "--prometheus", prometheus.url());
        var client = new RiakConnection(levee.address())) {
      levee.awaitReady();
      assertThat(client.query(TTB, large).rows()).isEqualTo(deployment.rows(450).size());

      freeBytes.set(100_000_000);
      awaitReason(levee, large, "too_large", "memory_busy");
      assertThat(client.query(TTB, small).error()).isNull();

      freeBytes.set(2_000_000_000L);
      awaitReason(levee, large, "fits");

      prometheus.close();
      awaitReason(levee, large, "headroom_unknown");
      assertThat(client.query(TTB, large).error().message()).contains("unknown");
      assertThat(client.query(TTB, small).error()).isNull();
      assertThat(levee.admin().get("/ready").statusCode()).isEqualTo(503);
    }
  }

  private NodeExporter.Usage usage() {
    return new NodeExporter.Usage(TOTAL_BYTES, TOTAL_BYTES - freeBytes.get(), 0, 0, 0);
  }

  private static void awaitReason(LeveeProcess levee, String sql, String... reasons) {
    await()
        .atMost(Deployment.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(Deployment.explain(levee, sql).get("reason").asText())
                    .isIn(List.of(reasons)));
  }
}
