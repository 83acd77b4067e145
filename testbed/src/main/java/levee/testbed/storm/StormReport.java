package levee.testbed.storm;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import levee.testbed.measure.Problems;
import levee.testbed.storm.Attempt.Outcome;
import org.apache.commons.math3.stat.StatUtils;

/**
 * What a storm did.
 *
 * @param peakBytes the node's highest resident memory, above that at the start
 * @param crashes how often memory passed the cap
 * @param recovery from the storm's end until a large query was answered; empty if none was
 */
record StormReport(
    Duration lasted,
    long headroomBytes,
    long peakBytes,
    int crashes,
    List<Attempt> attempts,
    Optional<Duration> recovery) {
  private static final Duration SMALL_QUERY_TARGET = Duration.ofSeconds(2);

  Stream<Attempt> small() {
    return attempts.stream().filter(attempt -> !attempt.large());
  }

  Stream<Attempt> large() {
    return attempts.stream().filter(Attempt::large);
  }

  /** The longest part of the storm in which no large query was answered. */
  Duration longestGap() {
    Duration longest = Duration.ZERO;
    Duration previous = Duration.ZERO;
    Stream<Duration> ends =
        answered(large()).map(Attempt::endedAt).filter(end -> end.compareTo(lasted) < 0);
    for (Duration end : Stream.concat(ends.sorted(), Stream.of(lasted)).toList()) {
      longest = end.minus(previous).compareTo(longest) > 0 ? end.minus(previous) : longest;
      previous = end;
    }
    return longest;
  }

  /** When a small query was last unanswered or late. */
  Optional<Duration> lastMiss() {
    return small()
        .filter(
            a -> a.outcome() != Outcome.ANSWERED || a.latency().compareTo(SMALL_QUERY_TARGET) >= 0)
        .map(Attempt::endedAt)
        .max(Duration::compareTo);
  }

  String text() {
    double[] latenciesMs =
        answered(small()).mapToDouble(a -> (double) a.latency().toNanos() / 1e6).toArray();
    var largeRows = answered(large()).mapToInt(Attempt::rows).summaryStatistics();
    return String.format(
        Locale.ROOT,
        """
        lasted     %d s
        memory     peak %.0f MB of %.0f MB headroom (%.0f%%); passed the cap %d times
        small      %s
                   latency: median %.0f ms, p99 %.0f ms, max %.0f ms; %,d took %d s or more
                   last late or unanswered: %s
        %slarge      %s
                   %,d rows in all, at most %,d in one; longest gap %.1f s
        %srecovery   %s
        """,
        lasted.toSeconds(),
        (double) peakBytes / 1e6,
        (double) headroomBytes / 1e6,
        100.0 * (double) peakBytes / (double) headroomBytes,
        crashes,
        outcomes(small()),
        StatUtils.percentile(latenciesMs, 50),
        StatUtils.percentile(latenciesMs, 99),
        StatUtils.max(latenciesMs),
        answered(small()).filter(a -> a.latency().compareTo(SMALL_QUERY_TARGET) >= 0).count(),
        SMALL_QUERY_TARGET.toSeconds(),
        lastMiss().map(at -> "at " + at.toSeconds() + " s").orElse("never"),
        problems(small()),
        outcomes(large()),
        largeRows.getSum(),
        Math.max(0, largeRows.getMax()),
        (double) longestGap().toMillis() / 1e3,
        problems(large()),
        recovery
            .map(
                time ->
                    String.format(
                        Locale.ROOT,
                        "a large query was answered %.1f s after the storm",
                        (double) time.toMillis() / 1e3))
            .orElse("none"));
  }

  private static Stream<Attempt> answered(Stream<Attempt> attempts) {
    return attempts.filter(attempt -> attempt.outcome() == Outcome.ANSWERED);
  }

  private static String outcomes(Stream<Attempt> attempts) {
    Map<Outcome, Long> counts = attempts.collect(groupingBy(Attempt::outcome, counting()));
    return Stream.of(Outcome.values())
        .map(
            outcome ->
                String.format(
                    Locale.ROOT,
                    "%,d %s",
                    counts.getOrDefault(outcome, 0L),
                    outcome.name().toLowerCase(Locale.ROOT)))
        .collect(joining(", "));
  }

  private static String problems(Stream<Attempt> attempts) {
    return Problems.commonest(attempts.map(Attempt::problem));
  }
}
