package levee.testbed.evaluation;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How one guard did on every test query at every headroom.
 *
 * @param failures how often the node's memory passed the headroom
 * @param failuresWhenAdmitted those of them whose query was not refused
 */
record Score(
    int dangerousRefused,
    int dangerousAdmitted,
    int safeRefused,
    int safeAdmitted,
    int failures,
    int failuresWhenAdmitted) {
  /** The time that each query adds to the node's uptime: enough to come to rest before the next. */
  static final Duration QUERY_INTERVAL = Duration.ofSeconds(10);

  private static final double THRESHOLD = 0.9;

  /** What a guard does with one query, and how much memory the node spends on it then. */
  record Verdict(boolean refused, long spentBytes) {}

  @FunctionalInterface
  interface Guard {
    Verdict judge(int query, long headroomBytes);
  }

  /** Log-spaced from 100 to 800 MiB. */
  static List<Long> headroomsBytes(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> Math.round((100L << 20) * Math.pow(8, (double) i / Math.max(1, count - 1))))
        .toList();
  }

  static Score of(List<Measured> tests, List<Long> headroomsBytes, Guard guard) {
    int[][] counts = new int[2][2];
    int failures = 0;
    int failuresWhenAdmitted = 0;
    for (long headroomBytes : headroomsBytes) {
      for (int i = 0; i < tests.size(); i++) {
        Verdict verdict = guard.judge(i, headroomBytes);
        counts[tests.get(i).peakBytes() > headroomBytes ? 1 : 0][verdict.refused() ? 1 : 0]++;
        if (verdict.spentBytes() > headroomBytes) {
          failures++;
          failuresWhenAdmitted += verdict.refused() ? 0 : 1;
        }
      }
    }
    return new Score(
        counts[1][1], counts[1][0], counts[0][1], counts[0][0], failures, failuresWhenAdmitted);
  }

  /** Scores a guard that refuses, at no cost to the node, what it predicts to be too large. */
  static Score ofPredictions(
      List<Measured> tests, List<Long> headroomsBytes, List<Long> predictedBytes) {
    return of(
        tests,
        headroomsBytes,
        (i, headroomBytes) ->
            predictedBytes.get(i) > THRESHOLD * headroomBytes
                ? new Verdict(true, 0)
                : new Verdict(false, tests.get(i).peakBytes()));
  }

  /** NaN if no query was dangerous. */
  double sensitivity() {
    return (double) dangerousRefused / (dangerousRefused + dangerousAdmitted);
  }

  /** NaN if no query was safe. */
  double specificity() {
    return (double) safeAdmitted / (safeAdmitted + safeRefused);
  }

  /** MTTF / (MTTF + MTTR), which is uptime over all time. */
  double availability(Duration repair) {
    int queries = dangerousRefused + dangerousAdmitted + safeRefused + safeAdmitted;
    double upMs = (double) queries * QUERY_INTERVAL.toMillis();
    return upMs / (upMs + (double) failures * repair.toMillis());
  }
}
