package levee.proxy.headroom;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import levee.proxy.config.Section;

/**
 * The {@code prometheus} section.
 *
 * @param label the label that says which node a series is about
 * @param instances that label's value by node, where it is not the node's host
 * @param maxAge the oldest usable sample; the default outlasts one missed 60 s scrape
 */
public record PrometheusSettings(
    Endpoint endpoint,
    HeadroomQuery query,
    String label,
    Map<String, String> instances,
    Duration pollInterval,
    Duration maxAge) {

  static Optional<PrometheusSettings> from(Section prometheus) {
    Optional<Endpoint> endpoint = Endpoint.from(prometheus);
    String label = prometheus.text("label", "instance");
    HeadroomQuery query = HeadroomQuery.from(prometheus, !label.equals("instance"));
    Map<String, String> instances = prometheus.mapping("instances");
    Duration pollInterval = prometheus.positiveDuration("poll_interval", Duration.ofSeconds(1));
    Duration maxAge = prometheus.positiveDuration("max_age", Duration.ofSeconds(150));
    prometheus.require(
        "max_age", maxAge.compareTo(pollInterval) >= 0, "must be at least poll_interval");
    return endpoint.map(
        server -> new PrometheusSettings(server, query, label, instances, pollInterval, maxAge));
  }
}
