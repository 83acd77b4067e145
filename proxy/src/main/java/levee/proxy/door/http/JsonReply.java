package levee.proxy.door.http;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.execute.ResultSink;
import org.jspecify.annotations.Nullable;

/** Takes a SELECT's answer to its client: rows as the body of a 200, or else Riak's error. */
final class JsonReply implements ResultSink {
  private final Exchange exchange;
  private @Nullable RiakError error;

  JsonReply(Exchange exchange) {
    this.exchange = exchange;
  }

  /** The error that came in place of rows, and that the client has not been told yet. */
  @Nullable RiakError error() {
    return error;
  }

  @Override
  public void onMade(ReplySummary summary) {
    error = summary.error();
    if (error == null) {
      exchange.answer(
          new ReplyCompressor.Made(
              new DefaultHttpHeaders()
                  .set("Vary", "Accept-Encoding")
                  .set("Content-Type", "application/json")
                  .set("Content-Length", summary.bytes())));
    }
  }

  @Override
  public void write(ByteBuf bytes) {
    if (error == null) {
      exchange.write(bytes);
    } else {
      bytes.release();
    }
  }

  @Override
  public void flush() {
    exchange.client().flush();
  }

  @Override
  public boolean isWritable() {
    return exchange.client().isWritable();
  }

  @Override
  public boolean isOpen() {
    return exchange.client().isOpen();
  }

  @Override
  public void onChange(Runnable listener) {
    exchange.client().onChange(listener);
  }
}
