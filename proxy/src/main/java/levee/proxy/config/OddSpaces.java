package levee.proxy.config;

import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the spaces that come with text copied from a web page. YAML takes them for letters, so they
 * end up in a key or a value, or cause an error on some other line.
 */
final class OddSpaces {
  private static final String ODD = "[\\p{Zs}\\u200b\\u2060&&[^ ]]";
  private static final Pattern ANYWHERE = Pattern.compile(ODD);

  /** In quotes, in a comment, and between a number and its unit. */
  private static final Pattern HARMLESS =
      Pattern.compile("\"[^\"]*+\"|'[^']*+'|(?<![^ \\t])#.*|(?<=\\d)\\h(?=[\\p{L}%]++(?![:.\\w]))");

  private OddSpaces() {}

  /** The number, from 1, of the first line in which one does harm. */
  static OptionalInt firstIn(String yaml) {
    List<String> lines = yaml.lines().toList();
    return IntStream.rangeClosed(1, lines.size())
        .filter(
            line -> ANYWHERE.matcher(HARMLESS.matcher(lines.get(line - 1)).replaceAll("")).find())
        .findFirst();
  }
}
