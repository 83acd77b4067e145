package levee.proxy.door.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.proxy.door.ClientLimits;
import org.jspecify.annotations.Nullable;

/**
 * What a client has sent and Levee has not yet dealt with: heads, each followed by the parts of its
 * body. Reading stops while too much is waiting. Parts are on the heap, so none needs releasing.
 */
final class RequestQueue {
  private static final int READ_AHEAD_BYTES = 64 * 1024;

  private sealed interface Item {}

  private record Head(HttpRequest request) implements Item {}

  private record Part(ByteString bytes, boolean last, boolean broken) implements Item {}

  private final Channel channel;
  private final ClientLimits limits;
  private final Queue<Item> waiting = new ArrayDeque<>(2);
  private long waitingBytes;
  private boolean bodyEnded = true;
  private long patienceNanos;
  private @Nullable CompletableFuture<Boolean> arrival;
  private boolean closed;

  RequestQueue(Channel channel, ClientLimits limits) {
    this.channel = channel;
    this.limits = limits;
  }

  /** Takes over what the decoder has read. */
  void add(HttpObject message) {
    if (!closed && message instanceof HttpRequest request) {
      waiting.add(new Head(request));
      waitingBytes += size(request);
    } else if (!closed && message instanceof HttpContent content) {
      ByteString bytes = ByteString.copyFrom(content.content().nioBuffer());
      waiting.add(
          new Part(bytes, content instanceof LastHttpContent, content.decoderResult().isFailure()));
      waitingBytes += bytes.size();
    }
    ReferenceCountUtil.release(message);
    pace();
  }

  private static int size(HttpRequest request) {
    return request.uri().length()
        + request.headers().entries().stream()
            .mapToInt(header -> header.getKey().length() + header.getValue().length())
            .sum();
  }

  /** Hands what has been added to a reader that waits for it. */
  void wake() {
    if (arrival != null && (closed || !waiting.isEmpty())) {
      arrival.complete(true);
    }
  }

  /** Drops all bytes to come. What has arrived can still be taken. */
  void close() {
    closed = true;
    pace();
    wake();
  }

  /** Whether a request is next, which it is only once the last one's body has been taken. */
  boolean hasHead() {
    return waiting.peek() instanceof Head;
  }

  HttpRequest takeHead() {
    Head head = (Head) waiting.remove();
    waitingBytes -= size(head.request());
    bodyEnded = false;
    patienceNanos = limits.frameTime().toNanos();
    pace();
    return head.request();
  }

  /** Whether the present request's body has been taken to its end. */
  boolean bodyEnded() {
    return bodyEnded;
  }

  /**
   * All of the body that has arrived, once some has. Only the time spent waiting here counts
   * against the client. Fails with an {@link HttpError}, or is cancelled if the client has left.
   */
  CompletableFuture<ByteString> nextBytes() {
    if (waiting.peek() instanceof Part part) {
      return part.broken()
          ? failedFuture(HttpError.badRequest("the body's chunks cannot be read"))
          : completedFuture(takeArrived());
    }
    if (closed) {
      return failedFuture(new CancellationException());
    }
    CompletableFuture<Boolean> arrived = new CompletableFuture<>();
    arrival = arrived;
    var timer =
        channel
            .eventLoop()
            .schedule(
                () -> arrived.completeExceptionally(HttpError.tooSlow(limits)),
                patienceNanos,
                NANOSECONDS);
    return arrived.thenCompose(
        woken -> {
          patienceNanos = timer.getDelay(NANOSECONDS);
          timer.cancel(false);
          return nextBytes();
        });
  }

  /** All of the body that has arrived, which may be nothing. */
  ByteString takeArrived() {
    ByteString bytes = ByteString.EMPTY;
    while (waiting.peek() instanceof Part part && !part.broken()) {
      waiting.remove();
      bytes = bytes.concat(part.bytes());
      bodyEnded = part.last();
    }
    waitingBytes -= bytes.size();
    pace();
    return bytes;
  }

  /** A request is a head and at least one part. */
  private void pace() {
    channel
        .config()
        .setAutoRead(
            closed || (waiting.size() < 2 * limits.pipelined() && waitingBytes < READ_AHEAD_BYTES));
  }
}
