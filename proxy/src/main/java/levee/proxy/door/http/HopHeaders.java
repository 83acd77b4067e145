package levee.proxy.door.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;

/** The headers that belong to one connection, and are not passed on. */
final class HopHeaders {
  private static final List<String> NAMES =
      List.of(
          "Connection",
          "Keep-Alive",
          "Proxy-Connection",
          "TE",
          "Trailer",
          "Transfer-Encoding",
          "Upgrade",
          "Expect");

  private HopHeaders() {}

  static HttpHeaders without(HttpHeaders headers) {
    HttpHeaders rest = headers.copy();
    NAMES.forEach(rest::remove);
    return rest;
  }
}
