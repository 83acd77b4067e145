package levee.proxy.door.http;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_GATEWAY;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.INTERNAL_SERVER_ERROR;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static io.netty.handler.codec.http.HttpResponseStatus.UNPROCESSABLE_ENTITY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.wire.RiakError;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/** The short replies that Levee makes: its refusals, and Riak's errors in their HTTP form. */
final class Replies {
  private static final Pattern RETRY = Pattern.compile("Retry in (\\d+) s");
  private static final String DEFAULT_RETRY_SECONDS = "5";
  private static final Pattern QUANTA = Pattern.compile("\\((\\d+), max (\\d+)\\)");

  private Replies() {}

  static FullHttpResponse success() {
    return of(OK, "application/json", "{\"success\":true}");
  }

  static FullHttpResponse refusal(Refusal refusal, String id) {
    return refusal(statusOf(refusal.reason()), refusal, id);
  }

  static FullHttpResponse refusal(HttpResponseStatus status, Refusal refusal, String id) {
    if (refusal.reason() == RefusalReason.NO_TABLE) {
      return text(status, "Table \"" + refusal.table() + "\" does not exist");
    }
    FullHttpResponse reply = text(status, refusal.toError(id).message());
    if (status.equals(SERVICE_UNAVAILABLE)) {
      Matcher retry = RETRY.matcher(refusal.text());
      reply.headers().set("Retry-After", retry.find() ? retry.group(1) : DEFAULT_RETRY_SECONDS);
    } else if (status.equals(UNAUTHORIZED)) {
      reply.headers().set("WWW-Authenticate", "Basic realm=\"Riak\"");
    }
    return reply;
  }

  private static HttpResponseStatus statusOf(RefusalReason reason) {
    return switch (reason) {
      case HEADROOM_UNKNOWN,
          MEMORY_BUSY,
          WORKERS_BUSY,
          QUEUE_FULL,
          COUNTING,
          COUNT_FAILED,
          SUSPECT,
          SPOOL_FULL,
          SLICING_BUSY,
          SLICE_FAILED,
          NO_SCHEMA,
          SCAN_BUSY,
          CLIENT_BUSY,
          NO_NODE,
          OVER_LIMIT ->
          SERVICE_UNAVAILABLE;
      // No Retry-After, which would have a client resend a write whose outcome is unknown.
      case CONNECTION_LOST, BAD_REPLY -> BAD_GATEWAY;
      case INVALID, HARMFUL, PROXY_HEADER -> BAD_REQUEST;
      case DENIED, SCAN_DENIED, TRUSTED_SOURCE -> FORBIDDEN;
      case NO_TABLE -> NOT_FOUND;
      default -> UNPROCESSABLE_ENTITY;
    };
  }

  /** What Riak answers over HTTP to a SELECT that got this error on its other port. */
  static FullHttpResponse riaksError(RiakError error, String table) {
    if (error.code() == RiakError.GENERAL && error.message().startsWith("Permission denied")) {
      return text(
          UNAUTHORIZED,
          "Access to table \"%s\" not allowed (%s)".formatted(table, error.message()));
    }
    if (error.code() == RiakError.TIMEOUT) {
      return text(
          SERVICE_UNAVAILABLE,
          error.message().equals("backend timeout")
              ? "Storage backend timeout"
              : "Query worker timeout");
    }
    return text(
        INTERNAL_SERVER_ERROR,
        "Execution of select query failed on table \"%s\" (%s)".formatted(table, cause(error)));
  }

  private static String cause(RiakError error) {
    Matcher quanta = QUANTA.matcher(error.message());
    if (error.code() == RiakError.TOO_MANY_QUANTA && quanta.find()) {
      return "{too_many_subqueries,%s,%s}".formatted(quanta.group(1), quanta.group(2));
    } else if (error.code() == RiakError.RESULT_TOO_BIG) {
      return "select_result_too_big";
    }
    return error.message().equals("Divide by zero") ? "divide_by_zero" : error.message();
  }

  private static FullHttpResponse text(HttpResponseStatus status, String text) {
    return of(status, "text/plain", text);
  }

  private static FullHttpResponse of(HttpResponseStatus status, String type, String text) {
    byte[] body = text.getBytes(UTF_8);
    var reply =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    reply.headers().set("Content-Type", type).setInt("Content-Length", body.length);
    return reply;
  }
}
