package levee.testbed.measure;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Sums up the errors that clients were given. */
public final class Problems {
  private static final int SHOWN = 6;
  private static final int MAX_CHARS = 110;

  private Problems() {}

  /** A line for each: its count and first sentence, with figures blanked so that like ones meet. */
  public static String commonest(Stream<String> problems) {
    return problems
        .map(
            problem ->
                problem
                    .replaceFirst("(?s)(\\. | \\[id ).*", "")
                    .replaceAll("\\d[\\d.,:TZ-]*", "#")
                    .replaceAll("\\s+", " "))
        .filter(problem -> !problem.isEmpty())
        .collect(
            groupingBy(text -> text.substring(0, Math.min(text.length(), MAX_CHARS)), counting()))
        .entrySet()
        .stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(SHOWN)
        .map(
            entry ->
                String.format(
                    Locale.ROOT, "           %,d x %s\n", entry.getValue(), entry.getKey()))
        .collect(joining());
  }
}
