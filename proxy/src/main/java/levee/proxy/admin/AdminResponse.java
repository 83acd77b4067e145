package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.WriteTimeoutHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a handler answers. */
public final class AdminResponse {
  /** Starts the last line of a stream that failed after its status was sent. */
  static final String STREAM_ERROR = "error: ";

  private static final String TEXT = "text/plain; charset=utf-8";

  /** Long work that reports as it goes. */
  @FunctionalInterface
  public interface Progress {
    /**
     * Does the work.
     *
     * @param lines sends a line at once; throws {@link UncheckedIOException} if the client has left
     */
    void run(Consumer<String> lines) throws Exception;
  }

  private final int status;
  private final Map<String, String> headers = new LinkedHashMap<>();
  private final byte[] body;
  private final @Nullable Progress progress;

  private AdminResponse(int status, String contentType, byte[] body, @Nullable Progress progress) {
    this.status = status;
    this.body = body;
    this.progress = progress;
    headers.put("Content-Type", contentType);
    headers.put("Cache-Control", "no-store");
    headers.put("X-Content-Type-Options", "nosniff");
    // Another page could frame the console, and have its buttons clicked unseen.
    headers.put("X-Frame-Options", "DENY");
  }

  /** Maps, lists and records, whose components are named in snake_case. */
  public static AdminResponse json(Object value) {
    return json(200, value);
  }

  public static AdminResponse json(int status, Object value) {
    try {
      return of(status, "application/json", Json.MAPPER.writeValueAsString(value) + "\n");
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public static AdminResponse text(int status, String text) {
    return of(status, TEXT, text);
  }

  public static AdminResponse of(int status, String contentType, String body) {
    return new AdminResponse(status, contentType, body.getBytes(UTF_8), null);
  }

  /** Lines sent as they are made. A failure reaches {@link AdminClient#stream} as an exception. */
  public static AdminResponse lines(Progress progress) {
    return new AdminResponse(200, TEXT, new byte[0], progress);
  }

  static AdminResponse error(int status, String message) {
    return json(status, Map.of("error", message));
  }

  int status() {
    return status;
  }

  AdminResponse withHeader(String name, String value) {
    headers.put(name, value);
    return this;
  }

  /** Blocks until all is sent, so it is not for the event loop. */
  void send(HttpRequest request, Channel client) throws IOException {
    if (progress == null || request.method().equals(HttpMethod.HEAD)) {
      write(client, whole(request));
      return;
    }
    // A reader that pauses a stream pauses its work, so it has no time limit. The connection then
    // closes, since other answers need one.
    try {
      client.pipeline().remove(WriteTimeoutHandler.class);
    } catch (NoSuchElementException e) {
      throw new IOException("the client has left", e);
    }
    HttpResponse head =
        new DefaultHttpResponse(request.protocolVersion(), HttpResponseStatus.valueOf(status));
    headers.forEach(head.headers()::set);
    HttpUtil.setKeepAlive(head, false);
    HttpUtil.setTransferEncodingChunked(head, !head.protocolVersion().equals(HttpVersion.HTTP_1_0));
    write(client, head);
    stream(progress, client);
    write(client, LastHttpContent.EMPTY_LAST_CONTENT);
  }

  /** The answer as one message. The codec leaves out the body for HEAD. */
  HttpResponse whole(HttpMessage request) {
    HttpResponse response =
        new DefaultFullHttpResponse(
            request.protocolVersion(),
            HttpResponseStatus.valueOf(status),
            Unpooled.wrappedBuffer(body));
    headers.forEach(response.headers()::set);
    HttpUtil.setContentLength(response, body.length);
    HttpUtil.setKeepAlive(response, HttpUtil.isKeepAlive(request));
    return response;
  }

  private static void stream(Progress progress, Channel client) throws IOException {
    try {
      progress.run(
          line -> {
            try {
              writeLine(client, line);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      writeLine(client, STREAM_ERROR + e.getMessage()); // throws again if the client has left
    } catch (Exception e) {
      writeLine(client, STREAM_ERROR + AdminException.of(e).getMessage());
    }
  }

  private static void writeLine(Channel client, String line) throws IOException {
    write(client, new DefaultHttpContent(Unpooled.copiedBuffer(line + "\n", UTF_8)));
  }

  private static void write(Channel client, HttpObject part) throws IOException {
    ChannelFuture written = client.writeAndFlush(part).awaitUninterruptibly();
    if (!written.isSuccess()) {
      throw new IOException("the client has left", written.cause());
    }
  }
}
