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

  /** Quotes the text, but not the parts of a URL that may hold a password. */
  static String cannotUse(String text, @Nullable String advice) {
    String shown =
        text.replaceAll("(?s)^(\\w+://)?.*@", "$1***@").replaceAll("(?s)\\?\\w+=.*", "?...");
    return "cannot use '%s': %s"
        .formatted(
            shown.length() > MAX_SHOWN ? shown.substring(0, MAX_SHOWN) + "..." : shown, advice);
  }
}
