package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Base64;
import levee.proxy.config.Secret;
import org.jspecify.annotations.Nullable;

/** Basic auth or a bearer token. */
record Credentials(@Nullable String username, Secret secret) {
  /** The value of the {@code Authorization} header. */
  String header() throws IOException {
    return username == null
        ? "Bearer " + secret.readToken()
        : "Basic "
            + Base64.getEncoder().encodeToString((username + ":" + secret.read()).getBytes(UTF_8));
  }
}
