package levee.testbed.slicing;

import static levee.testbed.slicing.Report.MB;

import java.time.Duration;

/**
 * What a trial should reach, and whether it did. None is met by a run with a wrong reply, a failed
 * one or a node past its cap. Nor is one whose direct time is missing, since NaN compares as false.
 */
record Target(String text, boolean met) {
  static final Duration CROWD_LENGTH = Duration.ofSeconds(15);
  static final Duration SUSTAINED_LENGTH = Duration.ofMinutes(5);

  /** A real node's resident memory moves by about this much with no cause in the load. */
  private static final long NOISE_MB = 10;

  static Target sparse(Run first, Run direct) {
    return of(
        "the first query takes at most twice direct",
        first,
        first.slowestSeconds() <= 2 * direct.medianSeconds());
  }

  static Target groups(Run all, Run direct) {
    return of(
        "each is answered at the first try, in at most 5 times direct's median",
        all,
        all.allAnsweredAtFirstTry() && all.slowestSeconds() <= 5 * direct.medianSeconds());
  }

  static Target year(Run first) {
    return of(
        "under 200 s, and a rise under 256 MB",
        first,
        first.slowestSeconds() < 200 && first.riseMb() < 256);
  }

  static Target identical(Run levee, Run direct) {
    return of(
        "all are answered, under the cap, sooner than direct",
        levee,
        levee.allAnswered() && levee.slowestSeconds() < direct.slowestSeconds());
  }

  static Target crowd(Run levee, long startNanos, long freeBytes) {
    int answered = levee.answeredBetween(startNanos, startNanos + CROWD_LENGTH.toNanos()).size();
    return of(
        "100 are answered in 15 s, with at least half of the free memory used",
        levee,
        answered >= 100 && 2 * levee.riseMb() * MB >= freeBytes);
  }

  static Target protobuf(Run first, Run direct) {
    return of(
        "the first try, 3 times faster than direct, in a sixth of its memory",
        first,
        first.allAnsweredAtFirstTry()
            && 3 * first.slowestSeconds() <= direct.medianSeconds()
            && 6 * first.riseMb() <= direct.riseMb());
  }

  static Target sustained(Run levee, long endNanos) {
    long lastMinuteNanos = endNanos - Duration.ofMinutes(1).toNanos();
    return of(
        "for 5 minutes the node stays within its cap, with answers in the last",
        levee,
        !levee.answeredBetween(lastMinuteNanos, endNanos).isEmpty());
  }

  static Target idle(Run levee, double mostUnaccountedMb) {
    return of(
        "all are answered, and Levee always accounts for what is kept, to %d MB"
            .formatted(NOISE_MB),
        levee,
        levee.allAnswered() && mostUnaccountedMb <= NOISE_MB);
  }

  private static Target of(String text, Run levee, boolean reached) {
    return new Target(text, reached && levee.outcome().acceptable());
  }
}
