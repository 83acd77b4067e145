package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import levee.protocol.wire.ReplySummary;

/**
 * Where a reply goes, whether a node made it or Levee did. A door implements it, and it is used
 * only on the caller's event loop.
 */
public interface ResultSink {
  /**
   * Comes before the first byte of a reply that Levee has made, as every reply in JSON is. An error
   * is then a protobuf frame, which such a door is to render in its own way.
   */
  default void onMade(ReplySummary summary) {}

  /** Takes over the reply's next bytes. They are discarded if the reader is gone. */
  void write(ByteBuf bytes);

  /** Sends what has been written so far. The end of a request does that too. */
  void flush();

  /** Whether the reader keeps up, so that more may be written. */
  boolean isWritable();

  boolean isOpen();

  /** Sets what runs when the sink becomes writable or closes, for the present request. */
  void onChange(Runnable listener);
}
