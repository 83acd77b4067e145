package levee.proxy.cluster;

import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;

/**
 * Notices that a node has gone quiet on a request. It counts ticks of one timer, which runs only
 * while the connection is in use, so that a request costs no timer and no clock reading.
 */
final class ReplyTimeout {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** How long the node may stay quiet, which is less once it fails its pings too. */
  interface Patience {
    long nanos();
  }

  private final EventLoop loop;
  private final Patience patience;
  private final Runnable onTooLong;
  private boolean listening;
  private boolean ticking;
  private long quietTicks;

  ReplyTimeout(EventLoop loop, Patience patience, Runnable onTooLong) {
    this.loop = loop;
    this.patience = patience;
    this.onTooLong = onTooLong;
  }

  void listen() {
    listening = true;
    quietTicks = 0;
    if (!ticking) {
      ticking = true;
      schedule();
    }
  }

  void onSound() {
    quietTicks = 0;
  }

  void ignore() {
    listening = false;
  }

  private void tick() {
    // The first tick after a sound may come at once, so it does not count.
    boolean tooLong = listening && quietTicks++ * TICK_NANOS >= patience.nanos();
    ticking = listening && !tooLong;
    if (ticking) {
      schedule();
    } else if (tooLong) {
      onTooLong.run();
    }
  }

  private void schedule() {
    var unused = loop.schedule(this::tick, TICK_NANOS, TimeUnit.NANOSECONDS);
  }
}
