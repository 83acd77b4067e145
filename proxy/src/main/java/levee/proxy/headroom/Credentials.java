package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import levee.proxy.config.Section;
import org.jspecify.annotations.Nullable;

/** Basic auth or a bearer token. Not a record, so that no {@code toString} shows the secret. */
final class Credentials {
  @FunctionalInterface
  private interface Secret {
    String read() throws IOException;
  }

  private final @Nullable String username;
  private final Secret secret;

  private Credentials(@Nullable String username, Secret secret) {
    this.username = username;
    this.secret = secret;
  }

  static Optional<Credentials> from(Section prometheus, @Nullable String urlUserInfo) {
    Optional<String> username = prometheus.optionalText("username");
    Optional<Secret> password = secret(prometheus, "password");
    Optional<Secret> token = secret(prometheus, "bearer_token");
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
      return Optional.of(new Credentials(parts[0], () -> parts.length < 2 ? "" : parts[1]));
    }
    return password.or(() -> token).map(secret -> new Credentials(username.orElse(null), secret));
  }

  private static Optional<Secret> secret(Section prometheus, String key) {
    Optional<Secret> given = prometheus.optional(key, text -> () -> text);
    Optional<Path> file = prometheus.optionalPath(key + "_file");
    if (file.isEmpty()) {
      return given;
    }
    prometheus.require(key, given.isEmpty(), "set this or " + key + "_file, not both");
    prometheus.require(
        key + "_file",
        Files.isRegularFile(file.get()) && Files.isReadable(file.get()),
        "cannot read the file " + file.get());
    // Read for each request, since mounted secrets are rotated in place.
    return Optional.of(() -> Files.readString(file.get()).replace("\uFEFF", "").strip());
  }

  /** The value of the {@code Authorization} header. */
  String header() throws IOException {
    String text = secret.read();
    if (username != null) {
      return "Basic " + Base64.getEncoder().encodeToString((username + ":" + text).getBytes(UTF_8));
    }
    // The HTTP client would reject it too, but with the token in its message.
    if (!text.matches("\\p{Graph}+")) {
      throw new IOException("the token is empty, or has spaces or characters outside ASCII");
    }
    return "Bearer " + text;
  }
}
