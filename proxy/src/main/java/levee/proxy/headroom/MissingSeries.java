package levee.proxy.headroom;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;
import levee.proxy.headroom.HeadroomQuery.Preset;
import org.jspecify.annotations.Nullable;

/** Finds out why a node has no series, from what else Prometheus has about it. For one thread. */
final class MissingSeries {
  private static final long REFRESH_NANOS = Duration.ofMinutes(1).toNanos();
  private static final String DOWN = "down";

  /** In the order of preference. */
  private static final List<Preset> MACHINE_PRESETS =
      List.of(
          Preset.NODE_EXPORTER,
          Preset.NODE_EXPORTER_OLD,
          Preset.FREE_AND_CACHED,
          Preset.FREE_AND_CACHED_OLD);

  private final PrometheusSettings settings;
  private final PrometheusClient prometheus;
  private final NodeMatcher matcher;
  private final LongSupplier clock;
  private @Nullable PrometheusAnswer others;
  private long askedAtNanos;

  MissingSeries(
      PrometheusSettings settings,
      PrometheusClient prometheus,
      NodeMatcher matcher,
      LongSupplier clock) {
    this.settings = settings;
    this.prometheus = prometheus;
    this.matcher = matcher;
    this.clock = clock;
  }

  /** Empty if Prometheus shows nothing of the node, which points at its labels. */
  Optional<String> cause(int node) throws InterruptedException {
    PrometheusAnswer answer = others();
    Optional<String> otherPreset =
        MACHINE_PRESETS.stream()
            .filter(this::isInUse)
            .findFirst()
            .flatMap(
                inUse ->
                    MACHINE_PRESETS.stream()
                        .filter(
                            preset -> !matcher.select(node, answer.part(name(preset))).isEmpty())
                        .findFirst()
                        .flatMap(found -> advise(inUse, found)));
    return otherPreset.or(
        () ->
            matcher.select(node, answer.part(DOWN)).stream()
                .findFirst()
                .map(
                    target ->
                        "Prometheus cannot scrape %s; check that exporter"
                            .formatted(target.labels().get("instance"))));
  }

  private Optional<String> advise(Preset inUse, Preset found) {
    if (found != inUse) {
      return Optional.of(
          "its exporter has no %s, but has %s; set prometheus.preset to %s"
              .formatted(inUse.metric(), found.metric(), name(found)));
    }
    return settings.query().selector().equals(inUse.metric())
        ? Optional.empty()
        : Optional.of("its " + inUse.metric() + " does not pass the matchers; check those");
  }

  private boolean isInUse(Preset preset) {
    return settings.query().metric().equals(preset.metric());
  }

  private PrometheusAnswer others() throws InterruptedException {
    if (others == null || clock.getAsLong() - askedAtNanos > REFRESH_NANOS) {
      Union all = new Union().add(DOWN, "up == 0");
      MACHINE_PRESETS.forEach(preset -> all.add(name(preset), preset.metric()));
      askedAtNanos = clock.getAsLong();
      try {
        others = prometheus.ask(all.promql());
      } catch (PrometheusException e) {
        others = new PrometheusAnswer(List.of(), "");
      }
    }
    return others;
  }

  private static String name(Preset preset) {
    return preset.name().toLowerCase(Locale.ROOT);
  }
}
