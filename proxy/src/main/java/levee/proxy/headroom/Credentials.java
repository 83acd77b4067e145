package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import levee.proxy.config.Secret;
import levee.proxy.config.Section;
import org.jspecify.annotations.Nullable;

/** Basic auth or a bearer token. */
final class Credentials {
  private final @Nullable String username;
  private final Secret secret;

  private Credentials(@Nullable String username, Secret secret) {
    this.username = username;
    this.secret = secret;
  }

  static Optional<Credentials> from(Section prometheus, @Nullable String urlUserInfo) {
    Optional<String> username = prometheus.optionalText("username");
    Optional<Secret> password = prometheus.secret("password");
    Optional<Secret> token = prometheus.secret("bearer_token");
    prometheus.require(
        "username",
        username.isPresent() == password.isPresent(),
        "basic auth needs both username and password (or password_file)");
    prometheus.require(
        "url",
        urlUserInfo == null || (password.isEmpty() && token.isEmpty()),
        "has a user in it, and other credentials are set too; keep one");
    prometheus.require(
        "username", password.isEmpty() || token.isEmpty(), "use basic auth or a token, not both");
    if (urlUserInfo != null) {
      String[] parts = urlUserInfo.split(":", 2);
      return Optional.of(new Credentials(parts[0], Secret.of(parts.length < 2 ? "" : parts[1])));
    }
    return password.or(() -> token).map(secret -> new Credentials(username.orElse(null), secret));
  }

  /** The value of the {@code Authorization} header. */
  String header() throws IOException {
    return username == null
        ? "Bearer " + secret.readToken()
        : "Basic "
            + Base64.getEncoder().encodeToString((username + ":" + secret.read()).getBytes(UTF_8));
  }
}
