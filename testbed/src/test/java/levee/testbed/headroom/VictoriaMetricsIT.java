package levee.testbed.headroom;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import levee.model.ledger.Headroom.Known;
import levee.proxy.headroom.HeadroomReading;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.Http;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** VictoriaMetrics at its defaults. It hides the last 30 s, so it is given a scrape from before. */
class VictoriaMetricsIT extends MonitoringServerCases {
  private static final String PROGRAM = "victoria-metrics";

  private Http http;
  private Child server;

  @BeforeAll
  void start() throws IOException, InterruptedException {
    Programs.require(PROGRAM);
    InetSocketAddress address = Addresses.free();
    http = new Http(address);
    server =
        new Child(
            PROGRAM,
            folder ->
                new ProcessBuilder(
                    PROGRAM,
                    "-storageDataPath=" + folder.resolve("data"),
                    "-httpListenAddr=" + Addresses.format(address)));
    server.await("listen", () -> http.get("/health").statusCode() == 200);
    long millis = Instant.now().minus(lag()).toEpochMilli();
    String target = "extra_label=job=node&extra_label=instance=localhost:9100&timestamp=" + millis;
    http.post("/api/v1/import/prometheus?" + target, page(millis, millis) + "up 1\n");
    server.await(
        "store the samples",
        () -> {
          http.get("/internal/force_flush");
          return http.get("/api/v1/export?match=up").body().contains("localhost");
        });
  }

  @AfterAll
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Override
  String url() {
    return http.url().toString();
  }

  @Override
  Duration lag() {
    return Duration.ofSeconds(31);
  }

  @Test
  void itsDelayCountsInASamplesAgeAndIsExplained() throws Exception {
    HeadroomReading reading = read("preset=node_exporter;matchers=node=\"\"");

    assertThat(reading.headroom()).isInstanceOf(Known.class);
    assertThat(age(reading)).isGreaterThanOrEqualTo(lag());
    assertThat(reading.problem()).contains("30 s late", "-search.latencyOffset");
  }
}
