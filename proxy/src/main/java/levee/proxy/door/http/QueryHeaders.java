package levee.proxy.door.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Locale;
import java.util.regex.Pattern;
import levee.proxy.plan.RefusalReason;

/** What Riak demands of a statement's headers, which a node does not see when it is a SELECT. */
final class QueryHeaders {
  private static final Pattern JSON =
      Pattern.compile("(?i)(?:^|,)\\s*(?:\\*/\\*|application/\\*|application/json)\\s*(?:$|[,;])");

  private QueryHeaders() {}

  /** Throws an {@link HttpError} with the status that Riak would give. */
  static void check(Exchange exchange) {
    HttpHeaders headers = exchange.head().headers();
    String own = origin(exchange.origin());
    if (headers.getAll(HttpHeaderNames.ORIGIN).contains("null")
        || !headers.getAll(HttpHeaderNames.REFERER).stream()
            .allMatch(page -> origin(page).equals(own))) {
      throw new HttpError(
          HttpResponseStatus.FORBIDDEN,
          RefusalReason.INVALID,
          "the Referer or the Origin shows that a page of another site sent this request");
    }
    String accepted = String.join(",", headers.getAll(HttpHeaderNames.ACCEPT));
    if (!accepted.isEmpty() && !JSON.matcher(accepted).find()) {
      throw new HttpError(
          HttpResponseStatus.NOT_ACCEPTABLE,
          RefusalReason.INVALID,
          "the Accept header rules out application/json, the only form of a result");
    }
  }

  /** The scheme and the address, without a port that is the scheme's own. */
  private static String origin(String url) {
    return url.toLowerCase(Locale.ROOT)
        .replaceFirst("^(\\w+://[^/?#]*).*", "$1")
        .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }
}
