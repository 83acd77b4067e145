package levee.proxy.cluster;

import io.netty.channel.Channel;

/**
 * Flushes a channel once its loop has read all the sockets that are ready. Under load the peers are
 * then woken once for many requests, and do not take the core away between two.
 */
public final class LateFlush {
  private final Channel channel;
  private final Runnable task = this::flush;
  private boolean due;

  public LateFlush(Channel channel) {
    this.channel = channel;
  }

  /** Only on the channel's loop. */
  public void request() {
    if (!due) {
      due = true;
      channel.eventLoop().execute(task);
    }
  }

  private void flush() {
    due = false;
    channel.flush();
  }
}
