package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.CompletableFuture;
import levee.proxy.config.HostPort;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.plan.Formats;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/** One request, and the way to answer it. */
final class Exchange {
  /** This much of a body is not charged, so that large requests cannot lock small ones out. */
  private static final int FREE_BYTES = 8 * 1024;

  private static final String CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";

  private final HttpRequest head;
  private final HttpCaller client;
  private final RequestQueue queue;
  private final ClientLimits limits;
  private final BufferBudget budget;
  private ByteString held = ByteString.EMPTY;
  private @Nullable ByteString kept;
  private long chargedBytes;
  private long readBytes;
  private boolean invited;
  private boolean answered;
  private boolean keepAlive;

  Exchange(
      HttpRequest head,
      HttpCaller client,
      RequestQueue queue,
      ClientLimits limits,
      BufferBudget budget) {
    this.head = head;
    this.client = client;
    this.queue = queue;
    this.limits = limits;
    this.budget = budget;
    this.keepAlive = head.decoderResult().isSuccess() && HttpUtil.isKeepAlive(head);
  }

  HttpRequest head() {
    return head;
  }

  HttpCaller client() {
    return client;
  }

  /** The name and port by which the client knows Levee. */
  String host() {
    return head.headers().get(HttpHeaderNames.HOST, HostPort.of(client.reached()).toString());
  }

  /** How a URL that leads back to Levee begins. */
  String origin() {
    return (client.usesTls() ? "https://" : "http://") + host();
  }

  /** Throws an {@link HttpError} if the request cannot be read, or announces too large a body. */
  void requireReadable() {
    Throwable fault = head.decoderResult().cause();
    if (fault instanceof TooLongHttpLineException) {
      throw overLimit(
          HttpResponseStatus.REQUEST_URI_TOO_LONG, "the request line", HttpDoor.MAX_LINE_BYTES, "");
    } else if (fault instanceof TooLongHttpHeaderException) {
      throw overLimit(
          HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
          "the header section",
          HttpDoor.MAX_HEADER_BYTES,
          "");
    } else if (fault != null) {
      throw HttpError.badRequest("the request line or a header is not valid HTTP");
    }
    String codings = String.join(",", head.headers().getAll(HttpHeaderNames.TRANSFER_ENCODING));
    if (!codings.isEmpty() && !codings.equalsIgnoreCase("chunked")) {
      keepAlive = false;
      throw HttpError.badRequest("the only Transfer-Encoding that Riak reads is chunked");
    }
    requireWithinLimit(HttpUtil.getContentLength(head, 0L));
  }

  private void requireWithinLimit(long bodyBytes) {
    if (bodyBytes > limits.frameBytes()) {
      throw overLimit(
          HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
          "the body",
          limits.frameBytes(),
          " (limits.frame_size)");
    }
  }

  private static HttpError overLimit(
      HttpResponseStatus status, String what, long limit, String key) {
    return new HttpError(
        status,
        RefusalReason.OVER_LIMIT,
        "%s is over the limit of %s%s".formatted(what, Formats.bytes(limit), key));
  }

  /** Reads the body into {@link #held}, until it ends, passes this size or uses up the budget. */
  CompletableFuture<?> hold(long maxBytes) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    holdMore(maxBytes, done);
    return done;
  }

  /** The steps are not chained, or a body sent a byte at a time would keep a future for each. */
  private void holdMore(long maxBytes, CompletableFuture<Boolean> done) {
    var unused =
        nextBytes()
            .whenComplete(
                (bytes, failure) -> {
                  if (failure != null) {
                    done.completeExceptionally(failure);
                    return;
                  }
                  held = held.concat(bytes);
                  if (charge(held) && !bodyEnded() && held.size() <= maxBytes) {
                    holdMore(maxBytes, done);
                  } else {
                    done.complete(true);
                  }
                });
  }

  private boolean charge(ByteString body) {
    long more = Math.max(0, body.size() - FREE_BYTES) - chargedBytes;
    boolean taken = budget.take(more);
    chargedBytes += taken ? more : 0;
    return taken;
  }

  ByteString held() {
    return held;
  }

  /** Keeps a copy of the body as the rest of it streams by, unless that uses up the budget. */
  void keepBody() {
    kept = held;
  }

  /** All of the body, if it has been kept. */
  @Nullable ByteString keptBody() {
    return bodyEnded() ? kept : null;
  }

  /** Whether all of the body has been read. */
  boolean bodyEnded() {
    return queue.bodyEnded();
  }

  /** The bytes of the body that follow those read so far. */
  CompletableFuture<ByteString> nextBytes() {
    if (!invited && HttpUtil.is100ContinueExpected(head)) {
      invited = true;
      // Around the codec, which pairs each reply with a request.
      var unused =
          client
              .channel()
              .pipeline()
              .context(HttpServerCodec.class)
              .writeAndFlush(Unpooled.copiedBuffer(CONTINUE, US_ASCII));
    }
    return queue
        .nextBytes()
        .thenApply(
            bytes -> {
              readBytes += bytes.size();
              requireWithinLimit(readBytes);
              if (kept != null) {
                ByteString longer = kept.concat(bytes);
                kept = charge(longer) ? longer : null;
              }
              return bytes;
            });
  }

  /** Writes a reply, or the head of one. The rest of the request's body is not read after this. */
  void answer(HttpResponse reply) {
    answered = true;
    var unused = queue.takeArrived();
    keepAlive &= bodyEnded();
    if (head.protocolVersion().equals(HttpVersion.HTTP_1_0)) {
      reply.setProtocolVersion(HttpVersion.HTTP_1_0);
      keepAlive &= !HttpUtil.isTransferEncodingChunked(reply);
      HttpUtil.setTransferEncodingChunked(reply, false);
    }
    HttpUtil.setKeepAlive(reply, keepAlive);
    send(reply);
  }

  /** Takes over the next bytes of the reply's body. */
  void write(ByteBuf bytes) {
    send(new DefaultHttpContent(bytes));
  }

  void endBody() {
    send(LastHttpContent.EMPTY_LAST_CONTENT);
  }

  private void send(HttpObject part) {
    Channel channel = client.channel();
    if (channel.isActive()) {
      var unused = channel.write(part, channel.voidPromise());
    } else {
      ReferenceCountUtil.release(part);
    }
  }

  boolean isAnswered() {
    return answered;
  }

  /** Has the connection end after this request. */
  void makeLast() {
    keepAlive = false;
  }

  /** Gives back its memory, and says whether another request may follow. */
  boolean end() {
    budget.giveBack(chargedBytes);
    return keepAlive;
  }
}
