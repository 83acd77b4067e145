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

/** Passes on changes of headroom, logs changes of state, and withdraws what has grown too old. */
final class HeadroomPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomPublisher.class);

  private final List<HostPort> nodes;
  private final HeadroomPoller.Listener listener;
  private final LongSupplier clock;
  private final List<LastGoodSample> samples;
  private final Map<Integer, HeadroomReading> last = new HashMap<>();
  private long polledAtNanos;

  HeadroomPublisher(
      List<HostPort> nodes, Duration maxAge, HeadroomPoller.Listener listener, LongSupplier clock) {
    this.nodes = nodes;
    this.listener = listener;
    this.clock = clock;
    this.samples = nodes.stream().map(node -> new LastGoodSample(maxAge)).toList();
    this.polledAtNanos = clock.getAsLong();
  }

  synchronized void publish(List<HeadroomReading> readings) {
    polledAtNanos = clock.getAsLong();
    for (int node = 0; node < nodes.size(); node++) {
      samples.get(node).onPoll(readings.get(node), polledAtNanos);
      update(node);
    }
  }

  synchronized void publishToAll(HeadroomReading reading) {
    publish(Collections.nCopies(nodes.size(), reading));
  }

  /** Lets samples expire between polls. No poll for as long as {@code silence} is a failed one. */
  synchronized void expire(Duration silence) {
    if (clock.getAsLong() - polledAtNanos > silence.toNanos()) {
      publishToAll(
          HeadroomReading.unknown(
              "polling has stalled", "no poll ended in " + silence.toSeconds() + " s"));
    } else {
      List.copyOf(last.keySet()).forEach(this::update);
    }
  }

  private void update(int node) {
    HeadroomReading reading = samples.get(node).at(clock.getAsLong());
    HeadroomReading before = last.put(node, reading);
    if (before == null || !before.headroom().equals(reading.headroom())) {
      listener.onHeadroom(node, reading.headroom());
    }
    if (before == null || !state(before).equals(state(reading))) {
      log(nodes.get(node), reading);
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
        gauges -> {
          for (int node = 0; node < nodes.size(); node++) {
            String label = nodes.get(node).toString();
            value.apply(latest(node)).ifPresent(number -> gauges.add(number, label));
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
