package levee.proxy.headroom;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How far each cAdvisor's clock is ahead of Prometheus's. cAdvisor stamps its own samples, so a
 * clock that is ahead makes them look younger than they are. One that is behind is safe, and is not
 * corrected.
 *
 * <p>The lead is the latest stamp of a target less the time of its latest scrape, which Prometheus
 * gives to {@code up}. {@code container_last_seen} is stamped during the scrape, so it shows the
 * whole lead; a memory sample may be some seconds older.
 */
final class ExporterClocks {
  /** Beyond this, the latest stamps may lie past {@link #LOOK_AHEAD}. */
  static final Duration MAX_LEAD = Duration.ofMinutes(2);

  /**
   * A query sees no stamp later than its own time, so this one is made for the future. Prometheus
   * looks back 5 minutes from there, which still reaches the latest scrape.
   */
  private static final Duration LOOK_AHEAD = Duration.ofSeconds(200);

  /** A kubelet is several targets, which differ only in their path. */
  private static final List<String> TARGET = List.of("job", "instance", "metrics_path");

  private record Lead(Duration ahead, long measuredAtNanos) {}

  private final PrometheusClient prometheus;
  private final String promql;
  private final long keepNanos;
  private final Map<List<String>, Deque<Lead>> recent = new HashMap<>();

  ExporterClocks(PrometheusSettings settings, PrometheusClient prometheus) {
    this.prometheus = prometheus;
    this.keepNanos = settings.maxAge().toNanos();
    String selector = settings.query().selector();
    Union stamps =
        new Union()
            .add("memory", "timestamp(" + selector + ")")
            .add("seen", "timestamp(" + selector.replaceFirst("\\w+", "container_last_seen") + ")");
    this.promql =
        "max by (%s) (%s) - min by (%1$s) (timestamp(up) and up == 1)"
            .formatted(String.join(", ", TARGET), stamps.promql());
  }

  void measure(Instant prometheusNow, long nowNanos)
      throws PrometheusException, InterruptedException {
    for (PrometheusSeries target : prometheus.query(promql, prometheusNow.plus(LOOK_AHEAD))) {
      Duration ahead = Duration.ofMillis(Math.round(target.last().value() * 1000));
      recent
          .computeIfAbsent(targetOf(target), key -> new ArrayDeque<>())
          .add(new Lead(ahead, nowNanos));
    }
    recent.values().forEach(all -> all.removeIf(l -> nowNanos - l.measuredAtNanos() > keepNanos));
    recent.values().removeIf(Deque::isEmpty);
  }

  /** The greatest of late, since a failed scrape or a partial answer can only hide a lead. */
  Duration lead(PrometheusSeries series) {
    return recent.getOrDefault(targetOf(series), new ArrayDeque<>()).stream()
        .map(Lead::ahead)
        .reduce(Duration.ZERO, (a, b) -> a.compareTo(b) > 0 ? a : b);
  }

  private static List<String> targetOf(PrometheusSeries series) {
    return TARGET.stream().map(label -> series.labels().getOrDefault(label, "")).toList();
  }
}
