package levee.testbed.evaluation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import levee.model.cost.LearnedPeaks;
import levee.protocol.wire.Encoding;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;

/**
 * Levee as a guard under test. It starts knowing nothing of the table, counts rows for itself, and
 * is asked through {@code explain}. Transcoding is off, so that a price is that of the query as it
 * was measured.
 */
final class LeveeGuard implements AutoCloseable {
  private static final String COST = "/api/v1/cost";

  /** Above every query, so that no count stops early and one answer serves all headrooms. */
  private static final String BUDGET = "8GB";

  private static final long CALIBRATION_HEADROOM_BYTES = 1_500_000_000;
  private static final int MAX_TRIES = 30;

  /** What {@code explain} said. */
  record Estimate(long rows, long bytes) {}

  private final ObjectMapper json =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  private final TestNode node;
  private final LeveeProcess levee;

  LeveeGuard(TestNode node) throws IOException, InterruptedException {
    this.node = node;
    this.levee = LeveeProcess.serve(node.address(), "--budget", BUDGET, "--transcode", "off");
  }

  /** Replaces what Levee has learned. */
  void teach(LearnedPeaks peaks) throws IOException, InterruptedException {
    body(levee.admin().post(COST, json.writeValueAsString(peaks)));
  }

  List<Estimate> explain(List<Measured> tests) throws IOException, InterruptedException {
    var estimates = new ArrayList<Estimate>();
    for (Measured test : tests) {
      estimates.add(explain(test.query()));
    }
    return estimates;
  }

  private Estimate explain(Query query) throws IOException, InterruptedException {
    String encoding = query.encoding() == Encoding.PROTOBUF ? "pb" : "ttb";
    String answer = "";
    for (int i = 0; i < MAX_TRIES; i++) {
      answer = body(levee.admin().post("/api/v1/explain?encoding=" + encoding, query.sql()));
      JsonNode explained = json.readTree(answer);
      if (explained.path("basis").asText().matches("counted|plausible|at_least")) {
        return new Estimate(explained.path("rows").asLong(), explained.path("bytes").asLong());
      }
    }
    throw new IOException("Levee gave no price for " + query.sql() + ": " + answer);
  }

  /** Runs {@code levee calibrate} on another Levee that has a Prometheus, and returns its peaks. */
  Calibration calibrate(String sql) throws IOException, InterruptedException {
    node.setHeadroom(CALIBRATION_HEADROOM_BYTES);
    try (var prometheus = PrometheusProcess.scrape(Duration.ofSeconds(1), node.metricsAddress());
        var other = LeveeProcess.serve(node.address(), "--prometheus", prometheus.url())) {
      String report = other.run(List.of("calibrate", sql));
      String peaks = body(other.admin().get(COST));
      return new Calibration(report, json.readValue(peaks, LearnedPeaks.class));
    }
  }

  record Calibration(String report, LearnedPeaks peaks) {}

  private static String body(HttpResponse<String> response) throws IOException {
    if (response.statusCode() != 200) {
      throw new IOException(response.uri() + ": " + response.statusCode() + " " + response.body());
    }
    return response.body();
  }

  @Override
  public void close() {
    levee.close();
  }
}
