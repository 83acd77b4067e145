package levee.proxy.headroom;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Drops the series that another has replaced. A restarted container or a relabelled target starts a
 * new series, and Prometheus may go on giving the old one's last sample for 5 minutes.
 */
final class LiveSeries {
  private LiveSeries() {}

  /** Of the series that measure one thing, keeps those whose value, a sample's time, is latest. */
  static List<PrometheusSeries> among(List<PrometheusSeries> sampleTimes) {
    Map<List<String>, Double> latest = new HashMap<>();
    sampleTimes.forEach(time -> latest.merge(subject(time), time.last().value(), Math::max));
    return sampleTimes.stream()
        .filter(time -> Double.valueOf(time.last().value()).equals(latest.get(subject(time))))
        .toList();
  }

  /** What outlasts a restart: a container's name in its pod or in Docker, or else the target. */
  private static List<String> subject(PrometheusSeries series) {
    return Stream.of(
            List.of("container", "pod", "namespace"),
            List.of("container_name", "pod_name", "namespace"),
            List.of("name", "instance"),
            List.of("id", "instance"))
        .filter(labels -> series.labels().containsKey(labels.get(0)))
        .findFirst()
        .orElse(List.of("instance"))
        .stream()
        .map(label -> series.labels().getOrDefault(label, ""))
        .toList();
  }
}
