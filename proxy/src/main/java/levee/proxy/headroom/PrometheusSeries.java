package levee.proxy.headroom;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One series of a PromQL result.
 *
 * @param labels without the metric's name, which functions drop
 * @param points at least one, oldest first
 */
public record PrometheusSeries(Map<String, String> labels, List<Point> points) {
  /**
   * A value, which may be NaN or infinite.
   *
   * @param time by Prometheus's clock: the time of evaluation, or of the scrape if the query was a
   *     range selector such as {@code x[5m]}
   */
  public record Point(Instant time, double value) {}

  public Point last() {
    return points.get(points.size() - 1);
  }

  boolean hasSameLabels(PrometheusSeries other) {
    return labels.equals(other.labels);
  }

  PrometheusSeries without(String label) {
    Map<String, String> rest = new TreeMap<>(labels);
    rest.remove(label);
    return new PrometheusSeries(rest, points);
  }
}
