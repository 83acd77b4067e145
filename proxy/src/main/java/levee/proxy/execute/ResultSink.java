package levee.proxy.execute;

import io.netty.buffer.ByteBuf;

/**
 * Where a reply goes, whether a node made it or Levee did. A door implements it, and it is used
 * only on the caller's event loop.
 */
public interface ResultSink {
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
