package levee.proxy.headroom;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;
import levee.proxy.config.HostPort;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on changes of headroom, logs changes of state, and withdraws what is not kept up. */
final class HeadroomPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomPublisher.class);

  private final List<HostPort> nodes;
  private final HeadroomPoller.Listener listener;
  private final LongSupplier clock;
  private final Map<Integer, Reading> last = new HashMap<>();
  private long publishedAtNanos;

  HeadroomPublisher(List<HostPort> nodes, HeadroomPoller.Listener listener, LongSupplier clock) {
    this.nodes = nodes;
    this.listener = listener;
    this.clock = clock;
    this.publishedAtNanos = clock.getAsLong();
  }

  synchronized void publish(List<Reading> readings) {
    publishedAtNanos = clock.getAsLong();
    for (int node = 0; node < nodes.size(); node++) {
      Reading reading = readings.get(node);
      Reading before = last.get(node);
      if (before == null || !before.headroom().equals(reading.headroom())) {
        listener.onHeadroom(node, reading.headroom());
      }
      if (before == null || !state(before).equals(state(reading))) {
        log(nodes.get(node), reading);
      }
      last.put(node, reading);
    }
  }

  synchronized void publishToAll(Reading reading) {
    publish(Collections.nCopies(nodes.size(), reading));
  }

  /** Makes every node unknown if nothing has been published for that long. */
  synchronized void expireAfter(Duration silence) {
    if (clock.getAsLong() - publishedAtNanos > silence.toNanos()) {
      publishToAll(
          Reading.unknown("polling has stalled", "no poll ended in " + silence.toSeconds() + " s"));
    }
  }

  private static String state(Reading reading) {
    return reading.headroom() instanceof Headroom.Unknown unknown
        ? unknown.reason()
        : reading.problem();
  }

  private static void log(HostPort node, Reading reading) {
    if (reading.headroom() instanceof Headroom.Unknown) {
      LOG.warn("headroom of {} is unknown: {}", node, reading.problem());
    } else if (reading.headroom() instanceof Headroom.Fixed fixed) {
      if (fixed.bytes() < 1_000_000) {
        LOG.warn("the budget of {} is only {} bytes; is its unit missing?", node, fixed.bytes());
      } else {
        LOG.info("headroom of {} is fixed at {} MB", node, fixed.bytes() / 1_000_000);
      }
    } else if (reading.headroom() instanceof Headroom.Known known) {
      LOG.info("headroom of {} is {} MB", node, known.bytes() / 1_000_000);
      if (!reading.problem().isEmpty()) {
        LOG.warn("headroom of {}: {}", node, reading.problem());
      }
    }
  }
}
