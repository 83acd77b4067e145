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

/** What the evaluation asks of Levee through its admin port: estimates, and calibration. */
final class LeveeAdmin {
  private static final String COST = "/api/v1/cost";

  /** Above every query, so that no estimate is cut short by a refusal. */
  private static final String BUDGET = "8GB";

  private static final long CALIBRATION_HEADROOM_BYTES = 1_500_000_000;
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  /** What {@code explain} said. */
  record Estimate(long rows, long bytes) {}

  private LeveeAdmin() {}

  /** Replaces what Levee has learned. */
  static void teach(LeveeProcess levee, LearnedPeaks peaks)
      throws IOException, InterruptedException {
    body(levee.admin().post(COST, JSON.writeValueAsString(peaks)));
  }

  /**
   * Asks a new Levee once for each. Transcoding is off, so a price is for the query as measured.
   */
  static List<Estimate> explain(TestNode node, List<Measured> tests)
      throws IOException, InterruptedException {
    var estimates = new ArrayList<Estimate>();
    try (var levee = LeveeProcess.serve(node.address(), "--budget", BUDGET, "--transcode", "off")) {
      for (Measured test : tests) {
        String encoding = test.query().encoding() == Encoding.PROTOBUF ? "pb" : "ttb";
        String path = "/api/v1/explain?encoding=" + encoding;
        JsonNode explained = JSON.readTree(body(levee.admin().post(path, test.query().sql())));
        estimates.add(
            new Estimate(explained.path("rows").asLong(), explained.path("bytes").asLong()));
      }
    }
    return estimates;
  }

  /** Runs {@code levee calibrate} on a Levee that has a Prometheus, and returns its peaks. */
  static Calibration calibrate(TestNode node, String sql) throws IOException, InterruptedException {
    node.setHeadroom(CALIBRATION_HEADROOM_BYTES);
    try (var prometheus = PrometheusProcess.scrape(Duration.ofSeconds(1), node.metricsAddress());
        var levee = LeveeProcess.serve(node.address(), "--prometheus", prometheus.url())) {
      String report = levee.run(List.of("calibrate", sql));
      String peaks = body(levee.admin().get(COST));
      return new Calibration(report, JSON.readValue(peaks, LearnedPeaks.class));
    }
  }

  record Calibration(String report, LearnedPeaks peaks) {}

  private static String body(HttpResponse<String> response) throws IOException {
    if (response.statusCode() != 200) {
      throw new IOException(response.uri() + ": " + response.statusCode() + " " + response.body());
    }
    return response.body();
  }
}
