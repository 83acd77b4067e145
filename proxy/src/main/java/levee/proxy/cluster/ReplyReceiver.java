package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;

/** Takes the bytes of one reply as they arrive, on the connection's event loop. */
public interface ReplyReceiver {
  /** The pace of one reply. Once that has ended, these do nothing. */
  interface Flow {
    /** While paused, the node's socket fills and not Levee's memory. */
    void setPaused(boolean paused);

    /** Closes the connection, which fails the request. */
    void abandon();
  }

  /** The next bytes of the reply, frame lengths included. The receiver must release them. */
  void onChunk(ByteBuf chunk, Flow flow);

  /** No more bytes are waiting for now, and the reply is not complete. */
  default void onLull() {}
}
