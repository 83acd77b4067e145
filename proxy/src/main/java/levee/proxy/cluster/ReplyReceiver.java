package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;
import levee.protocol.wire.ReplySummary;

/**
 * Takes one reply as it arrives, on the link's event loop: any number of chunks, then exactly one
 * of {@link #onEnd} and {@link #onFailure}. Either may send the link's next request.
 */
public interface ReplyReceiver {
  /** The next bytes of the reply, frame lengths included. The receiver must release them. */
  void onChunk(ByteBuf chunk);

  /** No more bytes are waiting for now, so this is the time to flush. */
  default void onLull() {}

  void onEnd(ReplySummary summary);

  void onFailure(NodeException failure);
}
