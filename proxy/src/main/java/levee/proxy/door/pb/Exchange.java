package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.plan.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request, from its frame to the last byte of its reply, on its client's event loop. It owns
 * the frame, and every path ends in {@link #finish}, which is the one place that releases it.
 */
abstract class Exchange {
  private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

  final Client client;
  final Request request;
  private final Inbound.Frame frame;
  private boolean finished;

  Exchange(Client client, Inbound.Frame frame, Request request) {
    this.client = client;
    this.frame = frame;
    this.request = request;
  }

  abstract void start();

  /** The client closed its side, or the connection is gone. This may come twice. */
  void onClientLeft() {}

  /** The client has read enough for more to be written. */
  void onWritable() {}

  /** Frees whatever a subclass holds. */
  void onFinished() {}

  final void begin() {
    try {
      start();
    } catch (RuntimeException e) {
      onFault(e);
    }
  }

  final ByteBuf frame() {
    return frame.bytes();
  }

  /** Goes on with the future's value or failure on the client's loop: at once, if it is done. */
  final <T> void when(
      CompletableFuture<T> future, Consumer<T> then, Consumer<Throwable> otherwise) {
    if (future.isDone() && !future.isCompletedExceptionally()) {
      then.accept(future.join());
      return;
    }
    EventLoop loop = client.link().loop();
    var unused =
        future.whenCompleteAsync(
            (value, failure) -> {
              try {
                if (failure == null) {
                  then.accept(value);
                } else {
                  otherwise.accept(Failures.unwrap(failure));
                }
              } catch (RuntimeException e) {
                onFault(e);
              }
            },
            loop);
  }

  final void answer(RiakError error, Encoding encoding) {
    client.write(error, encoding);
    finish();
  }

  final void refuse(Refusal refusal) {
    client.refuse(refusal, request.encoding());
    finish();
  }

  /** Ends with no reply, and so ends the connection. */
  final void drop() {
    client.close();
    finish();
  }

  /** A bug. Nobody knows how much of a reply was written, so the connection must end. */
  final void onFault(Throwable fault) {
    LOG.error("failed on a request with code {}", request.code(), fault);
    client.close();
    client.link().hangUp();
    finish();
  }

  final void finish() {
    if (!finished) {
      finished = true;
      onFinished();
      frame.release();
      client.onAnswered();
    }
  }
}
