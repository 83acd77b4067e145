package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Optional;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Who may call the admin port: whoever has the token or, without one, programs on this machine.
 *
 * <p>A browser on this machine lets any page POST to loopback, and read from it through a name that
 * the page's owner points there. The first shows in {@code Origin}, the second in {@code Host}.
 * Another program on this machine may serve pages too, so a change is taken only from Levee's own.
 */
final class AdminAuth {
  private static final Logger LOG = LoggerFactory.getLogger(AdminAuth.class);
  private static final String SCHEME = "Bearer ";

  private final Optional<Secret> token;

  AdminAuth(Optional<Secret> token) {
    this.token = token;
  }

  /** Empty if the request may go on. */
  Optional<AdminResponse> refusal(HttpHeaders headers, boolean changes) {
    if (token.isEmpty() && !(isLocal(headers, "Host") && isLocal(headers, "Origin"))) {
      return Optional.of(
          AdminResponse.error(403, "without admin.token, only localhost may be named or call"));
    }
    if (token.isEmpty() && changes && isFromAnotherPage(headers)) {
      return Optional.of(AdminResponse.error(403, "another site's page may change nothing here"));
    }
    if (token.isPresent() && !presents(headers, token.get())) {
      return Optional.of(
          AdminResponse.error(401, "send the admin token as 'Authorization: Bearer TOKEN'")
              .withHeader("WWW-Authenticate", "Bearer"));
    }
    return Optional.empty();
  }

  private static boolean presents(HttpHeaders headers, Secret token) {
    String header = headers.get("Authorization");
    if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      return false;
    }
    try {
      byte[] expected = token.readToken().getBytes(UTF_8);
      byte[] given = header.substring(SCHEME.length()).strip().getBytes(UTF_8);
      return MessageDigest.isEqual(given, expected);
    } catch (IOException e) {
      LOG.warn("cannot use admin.token_file: {}", e.toString());
      return false;
    }
  }

  private static boolean isFromAnotherPage(HttpHeaders headers) {
    String origin = headers.get("Origin");
    return !headers.get("Sec-Fetch-Site", "same-origin").equals("same-origin")
        || (origin != null && !withoutScheme(origin).equalsIgnoreCase(headers.get("Host")));
  }

  private static String withoutScheme(String origin) {
    return origin.replaceFirst("^https?://", "");
  }

  private static boolean isLocal(HttpHeaders headers, String name) {
    String value = headers.get(name);
    try {
      return value == null || HostPort.parse(withoutScheme(value), 80).isLoopback();
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
