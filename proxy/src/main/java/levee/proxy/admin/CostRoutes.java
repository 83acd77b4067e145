package levee.proxy.admin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.model.cost.CostLearners;
import levee.model.cost.LearnedPeaks;
import levee.model.cost.PeaksByRelease;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.Topology;
import levee.proxy.metrics.Metrics;

/** Shows what the cost model has learned, and takes what another Levee has. */
public final class CostRoutes {
  private static final String PATH = "/api/v1/cost";

  /** The peaks beside this member are those of Riak TS 1.5.2. */
  private static final String LATER_VERSIONS = "later_versions";

  private CostRoutes() {}

  public static void register(
      AdminServer admin, Metrics metrics, CostLearners learners, Topology topology) {
    admin.route("GET", PATH, request -> show(learners));
    admin.route("POST", PATH, request -> replace(learners, request));
    metrics.gauge(
        "levee_cost_margin_ratio",
        "A query's price over its expected peak.",
        () -> learners.model(topology.newestVersion()).margin());
    metrics.gauges(
        "levee_cost_learned_peaks",
        "Peaks of this cluster that the cost model is fitted to.",
        List.of("source"),
        out -> {
          Collection<LearnedPeaks> all = learners.learned().values();
          out.add(all.stream().mapToInt(peaks -> peaks.calibrated().size()).sum(), "calibration");
          out.add(all.stream().mapToInt(peaks -> peaks.served().size()).sum(), "serving");
        });
  }

  private static AdminResponse show(CostLearners learners) {
    PeaksByRelease peaks = PeaksByRelease.of(learners.learned());
    ObjectNode body = Json.MAPPER.valueToTree(peaks.first());
    if (!peaks.later().isEmpty()) {
      body.putPOJO(LATER_VERSIONS, peaks.later());
    }
    return AdminResponse.json(body);
  }

  private static AdminResponse replace(CostLearners learners, AdminRequest request) {
    Map<RiakVersion, LearnedPeaks> peaks;
    try {
      peaks = read(request.text()).byVersion();
    } catch (JsonProcessingException e) {
      throw notPeaks(e.getOriginalMessage());
    } catch (IllegalArgumentException e) {
      throw notPeaks(String.valueOf(e.getMessage()));
    }
    learners.restore(peaks);
    return show(learners);
  }

  private static PeaksByRelease read(String text) throws JsonProcessingException {
    if (!(Json.MAPPER.readTree(text) instanceof ObjectNode body)) {
      throw notPeaks("it is not an object");
    }
    JsonNode later = body.has(LATER_VERSIONS) ? body.remove(LATER_VERSIONS) : body.objectNode();
    if (!later.isObject()) {
      throw notPeaks(LATER_VERSIONS + " is not an object");
    }
    Map<String, LearnedPeaks> byRelease = new HashMap<>();
    for (Map.Entry<String, JsonNode> release : later.properties()) {
      byRelease.put(release.getKey(), read(release.getValue()));
    }
    return new PeaksByRelease(read(body), byRelease);
  }

  private static LearnedPeaks read(JsonNode peaks) throws JsonProcessingException {
    return Json.MAPPER
        .reader()
        .with(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
        .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
        .treeToValue(peaks, LearnedPeaks.class);
  }

  private static AdminException notPeaks(String why) {
    return new AdminException(400, "the body must be what GET " + PATH + " gives: " + why);
  }
}
