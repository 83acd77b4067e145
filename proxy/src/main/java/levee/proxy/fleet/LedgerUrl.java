package levee.proxy.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;

/** Where Redis is. Neither {@link #toString} nor any error shows the password. */
record LedgerUrl(
    boolean tls, HostPort address, int database, @Nullable String user, @Nullable String password) {
  static final String NO_SENTINEL =
      "Redis Sentinel is not supported; give an address that leads to the primary itself";

  private static final int REDIS_PORT = 6379;

  // java.net.URI would refuse a password with a bare # or /, and quote it in its exception.
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?i)(?:redis|valkey)(?<tls>s?)://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?<address>[^/@?#]+)(?:/(?<database>\\d{1,5})?)?");

  static LedgerUrl parse(String text) {
    if (text.matches("(?is)[a-z+-]*sentinels?:.*")) {
      throw new IllegalArgumentException(NO_SENTINEL);
    }
    Matcher parts = SYNTAX.matcher(text);
    HostPort address = parts.matches() ? HostPort.parse(parts.group("address"), REDIS_PORT) : null;
    if (address == null || address.host().isEmpty() || address.port() == 0) {
      throw new IllegalArgumentException(
          "write redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS");
    }
    String database = parts.group("database");
    return new LedgerUrl(
        !parts.group("tls").isEmpty(),
        address,
        database == null ? 0 : Integer.parseInt(database),
        decode(parts.group("user")),
        decode(parts.group("password")));
  }

  private static @Nullable String decode(@Nullable String part) {
    if (part == null || part.isEmpty()) {
      return null;
    }
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesThePassword) {
      throw new IllegalArgumentException("write a % in the user or password as %25");
    }
  }

  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://") + address + (database == 0 ? "" : "/" + database);
  }
}
