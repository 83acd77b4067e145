package levee.proxy.query;

import io.netty.buffer.ByteBuf;
import levee.protocol.wire.ReplySummary;
import levee.proxy.execute.ResultSink;

/** A client's sink that can be taken back from an execution, which then sees a closed one. */
final class DetachableSink implements ResultSink {
  private final ResultSink client;
  private Runnable listener = () -> {};
  private boolean detached;
  private volatile boolean written;

  DetachableSink(ResultSink client) {
    this.client = client;
  }

  /** Whether the client has had part of a reply. Any thread may ask. */
  boolean isWritten() {
    return written;
  }

  void detach() {
    detached = true;
    listener.run();
  }

  @Override
  public void onMade(ReplySummary summary) {
    if (!detached) {
      client.onMade(summary);
    }
  }

  @Override
  public void write(ByteBuf bytes) {
    if (detached) {
      bytes.release();
    } else {
      written = true;
      client.write(bytes);
    }
  }

  @Override
  public void flush() {
    if (!detached) {
      client.flush();
    }
  }

  @Override
  public boolean isWritable() {
    return !detached && client.isWritable();
  }

  @Override
  public boolean isOpen() {
    return !detached && client.isOpen();
  }

  @Override
  public void onChange(Runnable listener) {
    if (!detached) {
      this.listener = listener;
      client.onChange(listener);
    }
  }
}
