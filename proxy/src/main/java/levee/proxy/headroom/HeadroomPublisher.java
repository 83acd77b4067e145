package levee.proxy.headroom;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;
import levee.proxy.config.HostPort;
import levee.proxy.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on changes of headroom, logs changes of state, and withdraws what is not kept up. */
final class HeadroomPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomPublisher.class);

  private final List<HostPort> nodes;
  private final HeadroomPoller.Listener listener;
  private final LongSupplier clock;
  private final Map<Integer, HeadroomReading> last = new HashMap<>();
  private long publishedAtNanos;

  HeadroomPublisher(List<HostPort> nodes, HeadroomPoller.Listener listener, LongSupplier clock) {
    this.nodes = nodes;
    this.listener = listener;
    this.clock = clock;
    this.publishedAtNanos = clock.getAsLong();
  }

  synchronized void publish(List<HeadroomReading> readings) {
    publishedAtNanos = clock.getAsLong();
    for (int node = 0; node < nodes.size(); node++) {
      HeadroomReading reading = readings.get(node);
      HeadroomReading before = last.get(node);
      if (before == null || !before.headroom().equals(reading.headroom())) {
        listener.onHeadroom(node, reading.headroom());
      }
      if (before == null || !state(before).equals(state(reading))) {
        log(nodes.get(node), reading);
      }
      last.put(node, reading);
    }
  }

  synchronized void publishToAll(HeadroomReading reading) {
    publish(Collections.nCopies(nodes.size(), reading));
  }

  /** Makes every node unknown if nothing has been published for that long. */
  synchronized void expireAfter(Duration silence) {
    if (clock.getAsLong() - publishedAtNanos > silence.toNanos()) {
      publishToAll(
          HeadroomReading.unknown(
              "polling has stalled", "no poll ended in " + silence.toSeconds() + " s"));
    }
  }

  void register(Metrics metrics) {
    perNode(
        metrics,
        "levee_headroom_known",
        "1 if the node's headroom is known, else 0.",
        headroom -> OptionalDouble.of(headroom instanceof Headroom.Unknown ? 0 : 1));
    perNode(
        metrics,
        "levee_headroom_bytes",
        "The latest sample, or the budget. Absent while unknown.",
        HeadroomPublisher::bytes);
    perNode(
        metrics,
        "levee_headroom_age_seconds",
        "Time since the latest usable sample was scraped.",
        headroom ->
            headroom instanceof Headroom.Known known
                ? OptionalDouble.of((double) (clock.getAsLong() - known.sampledAtNanos()) / 1e9)
                : OptionalDouble.empty());
  }

  private void perNode(
      Metrics metrics, String name, String help, Function<Headroom, OptionalDouble> value) {
    metrics.gauges(
        name,
        help,
        List.of("node"),
        samples -> {
          for (int node = 0; node < nodes.size(); node++) {
            String label = nodes.get(node).toString();
            value.apply(latest(node)).ifPresent(number -> samples.add(number, label));
          }
        });
  }

  private synchronized Headroom latest(int node) {
    HeadroomReading reading = last.get(node);
    return reading == null ? new Headroom.Unknown("not polled yet") : reading.headroom();
  }

  private static OptionalDouble bytes(Headroom headroom) {
    if (headroom instanceof Headroom.Known known) {
      return OptionalDouble.of((double) known.bytes());
    }
    return headroom instanceof Headroom.Fixed fixed
        ? OptionalDouble.of((double) fixed.bytes())
        : OptionalDouble.empty();
  }

  private static String state(HeadroomReading reading) {
    return reading.headroom() instanceof Headroom.Unknown unknown
        ? unknown.reason()
        : reading.problem();
  }

  private static void log(HostPort node, HeadroomReading reading) {
    if (reading.headroom() instanceof Headroom.Unknown) {
      LOG.warn("headroom of {} is unknown: {}", node, reading.problem());
      return;
    }
    LOG.info(
        "headroom of {} is {} MB", node, (long) (bytes(reading.headroom()).orElseThrow() / 1e6));
    if (!reading.problem().isEmpty()) {
      LOG.warn("headroom of {}: {}", node, reading.problem());
    }
  }
}
