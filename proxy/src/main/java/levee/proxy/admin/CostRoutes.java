package levee.proxy.admin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import java.util.List;
import levee.model.cost.CostLearner;
import levee.model.cost.LearnedPeaks;
import levee.proxy.metrics.Metrics;

/** Shows what the cost model has learned, and takes what another Levee has. */
public final class CostRoutes {
  private static final String PATH = "/api/v1/cost";

  private CostRoutes() {}

  public static void register(AdminServer admin, Metrics metrics, CostLearner learner) {
    admin.route("GET", PATH, request -> AdminResponse.json(learner.learned()));
    admin.route("POST", PATH, request -> replace(learner, request));
    metrics.gauge(
        "levee_cost_margin_ratio",
        "A query's price over its expected peak.",
        () -> learner.model().margin());
    metrics.gauges(
        "levee_cost_learned_peaks",
        "Peaks of this cluster that the cost model is fitted to.",
        List.of("source"),
        out -> {
          out.add(learner.learned().calibrated().size(), "calibration");
          out.add(learner.learned().served().size(), "serving");
        });
  }

  private static AdminResponse replace(CostLearner learner, AdminRequest request) {
    LearnedPeaks peaks;
    try {
      peaks =
          Json.MAPPER
              .readerFor(LearnedPeaks.class)
              .with(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
              .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
              .readValue(request.text());
    } catch (JsonProcessingException e) {
      throw notPeaks(e.getOriginalMessage());
    }
    if (peaks == null) {
      throw notPeaks("it is null");
    }
    learner.restore(peaks);
    return AdminResponse.json(learner.learned());
  }

  private static AdminException notPeaks(String why) {
    return new AdminException(400, "the body must be what GET " + PATH + " gives: " + why);
  }
}
