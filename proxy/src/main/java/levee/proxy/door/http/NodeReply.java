package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Objects;
import java.util.function.IntPredicate;
import levee.proxy.cluster.HttpConnection;
import org.jspecify.annotations.Nullable;

/** Takes a node's reply to the client, and reads it only as fast as the client does. */
final class NodeReply implements HttpConnection.Receiver {
  /** What is held back is an error or a ping's answer, of a line or two. */
  private static final int MAX_HELD_BYTES = 64 * 1024;

  private final Exchange exchange;
  private final HttpConnection connection;
  private final IntPredicate holdsBack;
  private final @Nullable KeyUrls urls;
  private final ByteBuf held = Unpooled.buffer(0);
  private @Nullable HttpResponse head;
  private boolean keepAlive;

  /**
   * @param holdsBack the statuses of the replies that the client is not to get, or not yet
   * @param urls for the body of a 200, if that is a list of URLs
   */
  NodeReply(
      Exchange exchange,
      HttpConnection connection,
      IntPredicate holdsBack,
      @Nullable KeyUrls urls) {
    this.exchange = exchange;
    this.connection = connection;
    this.holdsBack = holdsBack;
    this.urls = urls;
  }

  int status() {
    return Objects.requireNonNull(head).status().code();
  }

  boolean keepsAlive() {
    return keepAlive;
  }

  boolean isHeld() {
    return holdsBack.test(status());
  }

  String heldText() {
    return held.toString(UTF_8);
  }

  @Override
  public void onHead(HttpResponse reply) {
    keepAlive = HttpUtil.isKeepAlive(reply);
    HttpHeaders headers = HopHeaders.without(reply.headers());
    if (urls != null && reply.status().equals(HttpResponseStatus.OK)) {
      head = new ReplyCompressor.Made(headers.remove(HttpHeaderNames.CONTENT_LENGTH));
    } else {
      head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, reply.status(), headers);
    }
    boolean bodiless =
        reply.status().equals(HttpResponseStatus.NO_CONTENT)
            || reply.status().equals(HttpResponseStatus.NOT_MODIFIED);
    if (!bodiless && !HttpUtil.isContentLengthSet(head)) {
      HttpUtil.setTransferEncodingChunked(head, true);
    }
    if (!isHeld()) {
      exchange.client().onChange(this::pace);
      exchange.answer(head);
    }
  }

  @Override
  public void onBody(ByteBuf bytes) {
    if (!isHeld()) {
      exchange.write(
          urls != null && head instanceof ReplyCompressor.Made
              ? urls.rewrite(bytes)
              : bytes.retain());
      if (!exchange.client().isWritable()) {
        exchange.client().flush();
        pace();
      }
    } else if (held.writeBytes(bytes).readableBytes() > MAX_HELD_BYTES) {
      connection.close();
    }
  }

  private void pace() {
    if (exchange.client().isOpen()) {
      connection.setPaused(!exchange.client().isWritable());
    } else {
      connection.close();
    }
  }

  @Override
  public void onLull() {
    exchange.client().flush();
  }

  /** Once the node's reply has ended: writes all of it that the client has not had. */
  void finish() {
    if (isHeld()) {
      exchange.answer(Objects.requireNonNull(head));
      exchange.write(held);
    }
    exchange.endBody();
  }
}
