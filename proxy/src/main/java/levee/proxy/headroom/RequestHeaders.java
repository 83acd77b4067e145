package levee.proxy.headroom;

import static levee.proxy.config.InvalidSetting.require;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import levee.proxy.config.InvalidSetting;
import levee.proxy.config.Secret;

/** What every request to Prometheus says of its sender: credentials, and the operator's headers. */
record RequestHeaders(Optional<Credentials> credentials, Map<String, Secret> extra) {
  private static final String KEY = "headers";
  private static final Pattern NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1,100}");

  /** The JDK drops these without a word, or they would change how the answer is to be read. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "host|connection|keep-alive|origin|trailer|upgrade|via|accept-encoding|content-length"
              + "|(content-)?transfer-encoding|access-control-request-(headers|method)|sec-.*");

  /** Throws an {@link InvalidSetting} that quotes no value. */
  static void validate(Map<String, Secret> extra, boolean hasCredentials) {
    Set<String> names = new HashSet<>();
    extra.forEach(
        (name, value) -> {
          require(
              KEY,
              NAME.matcher(name).matches(),
              "write each as NAME: VALUE in the file, or as NAME=VALUE in a variable");
          String lower = name.toLowerCase(Locale.ROOT);
          require(KEY, !RESERVED.matcher(lower).matches(), name + " is not one that can be set");
          require(KEY, names.add(lower), name + " is given twice");
          require(
              KEY,
              isPrintable(value),
              "the value of " + name + " is empty, or has characters outside printable ASCII");
        });
    require(
        KEY,
        !hasCredentials || !names.contains("authorization"),
        "has Authorization in it, and other credentials are set too; keep one");
  }

  private static boolean isPrintable(Secret value) {
    try {
      return value.read().matches("\\p{Print}+");
    } catch (IOException e) {
      return false;
    }
  }

  /** Throws if the credentials cannot be read. */
  Map<String, String> read() throws IOException {
    Map<String, String> headers = new LinkedHashMap<>(Map.of("Accept", "application/json"));
    for (var header : extra.entrySet()) {
      headers.put(header.getKey(), header.getValue().read());
    }
    if (credentials.isPresent()) {
      headers.put("Authorization", credentials.get().header());
    }
    return headers;
  }

  /** What to do about a 401 or a 403 with this body, going by what was sent. */
  String adviceOnDenial(String body) {
    // The words of Mimir and Cortex.
    if (body.contains("no org id")) {
      return "it needs a tenant: set X-Scope-OrgID in prometheus.headers";
    }
    String tenant = "a gateway such as Mimir needs X-Scope-OrgID in prometheus.headers";
    String headers = extra.isEmpty() ? tenant : "check prometheus.headers";
    return credentials
        .map(sent -> "check the " + (sent.username() == null ? "token; " : "password; ") + headers)
        .orElse(headers + "; no username or bearer_token is set");
  }
}
