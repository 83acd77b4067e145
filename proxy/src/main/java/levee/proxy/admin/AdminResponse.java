package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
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
  private final String contentType;
  private final byte[] body;
  private final @Nullable Progress progress;

  private AdminResponse(int status, String contentType, byte[] body, @Nullable Progress progress) {
    this.status = status;
    this.contentType = contentType;
    this.body = body;
    this.progress = progress;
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

  static AdminResponse error(AdminException failure) {
    return json(failure.status(), Map.of("error", String.valueOf(failure.getMessage())));
  }

  boolean isStream() {
    return progress != null;
  }

  void send(HttpExchange exchange) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", contentType);
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
    if (exchange.getRequestMethod().equals("HEAD") || (progress == null && body.length == 0)) {
      exchange.sendResponseHeaders(status, -1);
    } else if (progress == null) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    } else {
      exchange.sendResponseHeaders(status, 0);
      stream(progress, exchange.getResponseBody());
    }
  }

  private static void stream(Progress progress, OutputStream out) throws IOException {
    try {
      progress.run(
          line -> {
            try {
              writeLine(out, line);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      writeLine(out, STREAM_ERROR + e.getMessage()); // throws again if it was the client leaving
    } catch (Exception e) {
      writeLine(out, STREAM_ERROR + AdminServer.asHttpError(e).getMessage());
    }
  }

  private static void writeLine(OutputStream out, String line) throws IOException {
    out.write((line + "\n").getBytes(UTF_8));
    out.flush();
  }
}
