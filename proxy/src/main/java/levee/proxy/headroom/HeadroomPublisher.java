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
import levee.proxy.config.NodeNumbers;
import levee.proxy.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on changes of headroom, logs changes of state, and withdraws what has grown too old. */
final class HeadroomPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomPublisher.class);

  private final HeadroomPoller.Listener listener;
  private final LongSupplier clock;
  private final Map<Integer, LastGoodSample> samples = new HashMap<>();
  private final Map<Integer, HeadroomReading> last = new HashMap<>();
  private volatile NodeNumbers nodes = NodeNumbers.of(List.of());
  private Duration maxAge = Duration.ZERO;
  private long polledAtNanos;

  HeadroomPublisher(HeadroomPoller.Listener listener, LongSupplier clock) {
    this.listener = listener;
    this.clock = clock;
  }

  /** The nodes that stay keep their samples, unless these are to last for another time. */
  synchronized void setNodes(NodeNumbers changed, Duration changedMaxAge) {
    List<Integer> kept = changedMaxAge.equals(maxAge) ? changed.listed() : List.of();
    samples.keySet().retainAll(kept);
    last.keySet().retainAll(kept);
    nodes = changed;
    maxAge = changedMaxAge;
    polledAtNanos = clock.getAsLong();
  }

  /** Takes a reading for each listed node, in their order. */
  synchronized void publish(List<HeadroomReading> readings) {
    polledAtNanos = clock.getAsLong();
    for (int i = 0; i < readings.size(); i++) {
      int node = nodes.listed().get(i);
      LastGoodSample sample = samples.computeIfAbsent(node, added -> new LastGoodSample(maxAge));
      sample.onPoll(readings.get(i), polledAtNanos);
      update(node, sample);
    }
  }

  synchronized void publishToAll(HeadroomReading reading) {
    publish(Collections.nCopies(nodes.listed().size(), reading));
  }

  /** Lets samples expire between polls. No poll for as long as {@code silence} is a failed one. */
  synchronized void expire(Duration silence) {
    if (clock.getAsLong() - polledAtNanos > silence.toNanos()) {
      publishToAll(
          HeadroomReading.unknown(
              "polling has stalled", "no poll ended in " + silence.toSeconds() + " s"));
    } else {
      samples.forEach(this::update);
    }
  }

  private void update(int node, LastGoodSample sample) {
    HeadroomReading reading = sample.at(clock.getAsLong());
    HeadroomReading before = last.put(node, reading);
    if (before == null || !before.headroom().equals(reading.headroom())) {
      listener.onHeadroom(node, reading.headroom());
    }
    if (before == null || !state(before).equals(state(reading))) {
      log(nodes.address(node), reading);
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
          for (int node : nodes.listed()) {
            String label = nodes.address(node).toString();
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
