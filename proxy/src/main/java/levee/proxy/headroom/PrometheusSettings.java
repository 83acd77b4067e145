package levee.proxy.headroom;

import java.time.Duration;
import java.util.Map;

/**
 * How headroom is read from Prometheus.
 *
 * @param label the label that says which node a series is about
 * @param instances that label's value by node, where it is not the node's host
 * @param maxAge the oldest usable sample
 */
public record PrometheusSettings(
    Endpoint endpoint,
    HeadroomQuery query,
    String label,
    Map<String, String> instances,
    Duration pollInterval,
    Duration maxAge) {}
