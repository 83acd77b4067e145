package levee.proxy.headroom;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the answers of Prometheus's query API. */
final class PrometheusAnswers {
  private static final ObjectMapper JSON = new ObjectMapper();

  private PrometheusAnswers() {}

  static PrometheusAnswer read(int status, byte[] body) throws PrometheusException {
    JsonNode answer = parse(body);
    if (answer.path("status").asText().equals("error")) {
      boolean ours = answer.path("errorType").asText().equals("bad_data");
      throw new PrometheusException(
          ours ? "Prometheus rejects the query" : "Prometheus could not run the query",
          answer.path("error").asText());
    }
    if (status != 200) {
      throw httpFailure(status);
    }
    if (!answer.path("status").asText().equals("success")) {
      throw malformed();
    }
    String type = answer.path("data").path("resultType").asText();
    if (!type.equals("vector") && !type.equals("matrix")) {
      throw new PrometheusException("the query gives no series", "its type is '" + type + "'");
    }
    List<PrometheusSeries> result = new ArrayList<>();
    for (JsonNode series : answer.path("data").path("result")) {
      result.add(series(series));
    }
    JsonNode warnings = answer.path("warnings");
    return new PrometheusAnswer(
        result, warnings.isEmpty() ? "" : PrometheusException.oneLine(warnings.toString()));
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance(); // the HTTP status says more than the parser would
    }
  }

  private static PrometheusSeries series(JsonNode series) throws PrometheusException {
    Map<String, String> labels = new TreeMap<>();
    series.path("metric").properties().forEach(l -> labels.put(l.getKey(), l.getValue().asText()));
    labels.remove("__name__");
    List<PrometheusSeries.Point> points = new ArrayList<>();
    for (JsonNode point : series.path("values")) {
      points.add(point(point));
    }
    if (points.isEmpty()) {
      points.add(point(series.path("value")));
    }
    return new PrometheusSeries(labels, points);
  }

  private static PrometheusSeries.Point point(JsonNode pair) throws PrometheusException {
    if (!pair.path(0).isNumber()) {
      throw malformed();
    }
    try {
      return new PrometheusSeries.Point(
          instant(pair.path(0).asDouble()),
          Double.parseDouble(pair.path(1).asText().replaceFirst("Inf$", "Infinity")));
    } catch (NumberFormatException e) {
      throw malformed();
    }
  }

  /** Prometheus keeps milliseconds, and shows them as fractional seconds. */
  static Instant instant(double epochSeconds) {
    return Instant.ofEpochMilli(Math.round(epochSeconds * 1000));
  }

  private static PrometheusException httpFailure(int status) {
    String http = "HTTP " + status;
    return switch (status) {
      case 404 ->
          new PrometheusException(
              "Prometheus's API is not at the configured URL", http + "; check its port and path");
      case 301, 302, 303, 307, 308 ->
          new PrometheusException("Prometheus redirects", http + "; configure the final URL");
      case 503 -> new PrometheusException("Prometheus is not ready", http);
      default -> new PrometheusException("Prometheus answered " + http, "not an API answer");
    };
  }

  private static PrometheusException malformed() {
    return new PrometheusException(
        "Prometheus's answer is unreadable",
        "not the query API's JSON; the URL must be Prometheus's, not an exporter's");
  }
}
