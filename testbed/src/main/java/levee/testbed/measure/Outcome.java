package levee.testbed.measure;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import levee.testbed.measure.Attempt.Verdict;

/** How the queries behind one line of a table went. */
public record Outcome(List<Verdict> verdicts, List<String> problems, boolean passedCap) {
  private static final int PROBLEM_CHARS = 90;

  public static Outcome of(List<Attempt> attempts, List<Verdict> verdicts, boolean passedCap) {
    return new Outcome(verdicts, attempts.stream().map(Attempt::problem).toList(), passedCap);
  }

  public boolean acceptable() {
    return !passedCap && verdicts.stream().allMatch(Verdict::acceptable);
  }

  public String counts() {
    return (passedCap ? "THE NODE PASSED ITS CAP; " : "")
        + verdicts.stream()
            .collect(groupingBy(v -> v, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(e -> (verdicts.size() == 1 ? "" : e.getValue() + " ") + word(e.getKey()))
            .collect(joining(", "));
  }

  /** The counts, and the first error. */
  public String text() {
    return counts()
        + problems.stream()
            .filter(text -> !text.isEmpty())
            .findFirst()
            .map(text -> " (" + text.substring(0, Math.min(text.length(), PROBLEM_CHARS)) + ")")
            .orElse("");
  }

  private static String word(Verdict verdict) {
    return verdict.acceptable() ? verdict.name().toLowerCase(Locale.ROOT) : verdict.name();
  }
}
