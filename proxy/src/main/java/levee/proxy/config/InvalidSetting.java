package levee.proxy.config;

import org.jspecify.annotations.Nullable;

/** Thrown while a record is bound. It becomes a {@link ConfigException} that names the line. */
public final class InvalidSetting extends IllegalArgumentException {
  private static final int MAX_SHOWN = 200;

  /** Relative to the record; empty for the value that is being read. */
  final String key;

  public InvalidSetting(String key, String problem) {
    super(problem);
    this.key = key;
  }

  public static void require(String key, boolean condition, String problem) {
    if (!condition) {
      throw new InvalidSetting(key, problem);
    }
  }

  static String cannotUse(String text, @Nullable String advice) {
    return "cannot use '" + shown(text) + "': " + advice;
  }

  /** The start of the text, without the parts of a URL that may hold a password. */
  static String shown(String text) {
    String safe =
        text.replaceAll("(?s)^(\\w+://)?.*@", "$1***@").replaceAll("(?s)\\?\\w+=.*", "?...");
    return safe.length() > MAX_SHOWN ? safe.substring(0, MAX_SHOWN) + "..." : safe;
  }
}
