package levee.testbed.packets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.Test;

/** What the cost model learns from headroom, as a scripted Prometheus reports it. */
class PeakLearningTest extends RigTest {
  private static final long FREE_BYTES = 2_000_000_000;

  private record Sample(long atSecond, long bytes) {}

  private volatile Sample sample = new Sample(1_000_000, FREE_BYTES);

  @Test
  void aQueryThatRanBesideLeveesOwnRequestsTeachesNoPeak() throws Exception {
    HttpServer prometheus = HttpServer.create(Addresses.loopback(0), 0);
    prometheus.createContext("/", this::answer);
    prometheus.start();
    try {
      rig(1)
          .withRows(60_000)
          .start(
              "budget",
              null,
              "prometheus.url",
              "http://" + Addresses.format(prometheus.getAddress()),
              "prometheus.poll_interval",
              "100ms");
      await(() -> rig.admin().get("/ready").statusCode() == 200);
      rig.explain("?encoding=ttb", select(30_000));
      scrapeAround(30_000, () -> rig.explain("?encoding=ttb", select(60_000)));
      scrapeAround(29_000, () -> null);
      await(() -> rig.metric("levee_cost_learned_peaks") > 0);
      JsonNode learned = new ObjectMapper().readTree(rig.admin().get("/api/v1/cost").body());
      assertThat(learned.findValuesAsText("rows_matched")).containsExactly("29000");
    } finally {
      prometheus.stop(0);
    }
  }

  /** Runs a query between the samples that would show its peak. */
  private void scrapeAround(int rows, Callable<?> meanwhile) throws Exception {
    scrape(30, 0);
    scrape(1, 0);
    meanwhile.call();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(rows))).rows()).isEqualTo(rows);
    }
    scrape(0, 500_000_000);
    scrape(13, 0);
  }

  private void scrape(int secondsLater, long takenBytes) {
    rig.skip(Duration.ofSeconds(secondsLater));
    long atSecond = sample.atSecond() + 1;
    // No two samples are alike, so that each can be seen to arrive.
    sample = new Sample(atSecond, FREE_BYTES - takenBytes - atSecond % 1000);
    await(() -> rig.admin().get("/metrics").body().contains(" " + (double) sample.bytes()));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Sample now = sample;
      byte[] body =
          """
          {"status": "success", "data": {"resultType": "vector", "result":
            [{"metric": {"instance": "127.0.0.1", "levee_part": "time"}, "value": [%d.5, "%1$d.5"]},
             {"metric": {"instance": "127.0.0.1", "levee_part": "bytes"}, "value": [%1$d.5, "%2$d"]}]}}"""
              .formatted(now.atSecond(), now.bytes())
              .getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
