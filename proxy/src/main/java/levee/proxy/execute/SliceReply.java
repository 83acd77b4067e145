package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Queue;
import levee.proxy.cluster.ReplyReceiver;
import org.jspecify.annotations.Nullable;

/**
 * Holds the reply to one slice until it is whole and all earlier slices have been merged. So slices
 * can run side by side, and one that breaks off can be asked for again. A reply that is too long to
 * hold waits in the node's socket for its turn, and is then passed on as it comes. For one event
 * loop.
 */
final class SliceReply implements ReplyReceiver {
  private static final int MAX_HELD_BYTES = 4 << 20;

  private final ReplyReceiver target;
  private final Queue<ByteBuf> held = new ArrayDeque<>();
  private @Nullable Flow flow;
  private long bytes;
  private boolean first;
  private boolean discarded;

  SliceReply(ReplyReceiver target) {
    this.target = target;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow from) {
    flow = from;
    if (discarded) {
      chunk.release();
      return;
    }
    bytes += chunk.readableBytes();
    held.add(chunk);
    if (bytes > MAX_HELD_BYTES && first) {
      passOn();
    } else if (bytes > MAX_HELD_BYTES) {
      from.setPaused(true);
    }
  }

  /** Every earlier slice has been merged. */
  void beFirst() {
    if (!first && flow != null && bytes > MAX_HELD_BYTES) {
      flow.setPaused(false);
      passOn();
    }
    first = true;
  }

  void passOn() {
    while (flow != null && !held.isEmpty()) {
      target.onChunk(held.remove(), flow);
    }
  }

  /** The rest of it is still read, since its end is what frees the reservation. */
  void discard() {
    discarded = true;
    held.forEach(ByteBuf::release);
    held.clear();
    if (flow != null) {
      flow.setPaused(false);
    }
  }
}
