package levee.testbed.firstsight;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import levee.testbed.firstsight.Attempt.Verdict;

/** How the queries behind one line of a table went. */
record Outcome(List<Attempt> attempts, List<Verdict> verdicts, boolean passedCap) {
  private static final int PROBLEM_CHARS = 90;

  boolean acceptable() {
    return !passedCap && verdicts.stream().allMatch(Verdict::acceptable);
  }

  String text() {
    String counts =
        verdicts.stream().collect(groupingBy(v -> v, TreeMap::new, counting())).entrySet().stream()
            .map(e -> (verdicts.size() == 1 ? "" : e.getValue() + " ") + word(e.getKey()))
            .collect(joining(", "));
    String problem =
        attempts.stream()
            .map(Attempt::problem)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .map(text -> " (" + text.substring(0, Math.min(text.length(), PROBLEM_CHARS)) + ")")
            .orElse("");
    return (passedCap ? "THE NODE PASSED ITS CAP; " : "") + counts + problem;
  }

  private static String word(Verdict verdict) {
    return verdict.acceptable() ? verdict.name().toLowerCase(Locale.ROOT) : verdict.name();
  }
}
