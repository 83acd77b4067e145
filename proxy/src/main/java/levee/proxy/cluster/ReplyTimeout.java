package levee.proxy.cluster;

import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Notices that a node has gone quiet on a request. It counts ticks of one timer, which runs only
 * while the connection is in use, so that a request costs no timer and no clock reading.
 */
final class ReplyTimeout {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final EventLoop loop;
  private final LongSupplier limitNanos;
  private final Runnable onTimeout;
  private boolean running;
  private boolean ticking;
  private long quietTicks;

  /** The limit is read at each tick, since it is lower once the node fails its pings too. */
  ReplyTimeout(EventLoop loop, LongSupplier limitNanos, Runnable onTimeout) {
    this.loop = loop;
    this.limitNanos = limitNanos;
    this.onTimeout = onTimeout;
  }

  void start() {
    running = true;
    quietTicks = 0;
    if (!ticking) {
      ticking = true;
      schedule();
    }
  }

  void onBytes() {
    quietTicks = 0;
  }

  void stop() {
    running = false;
  }

  private void tick() {
    // The first tick after some bytes may come at once, so it does not count.
    boolean expired = running && quietTicks++ * TICK_NANOS >= limitNanos.getAsLong();
    ticking = running && !expired;
    if (ticking) {
      schedule();
    } else if (expired) {
      onTimeout.run();
    }
  }

  private void schedule() {
    var unused = loop.schedule(this::tick, TICK_NANOS, TimeUnit.NANOSECONDS);
  }
}
