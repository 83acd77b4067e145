package levee.testbed.storm;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import levee.testbed.storm.Attempt.Outcome;
import org.junit.jupiter.api.Test;

class StormReportTest {
  private static Attempt attempt(
      boolean large, Outcome outcome, long tookMs, long endedAtS, String problem) {
    return new Attempt(
        large, 1000, outcome, Duration.ofMillis(tookMs), Duration.ofSeconds(endedAtS), problem);
  }

  private static StormReport report(Attempt... attempts) {
    return new StormReport(
        Duration.ofSeconds(60), 600_000_000, 450_000_000, 0, List.of(attempts), Optional.empty());
  }

  @Test
  void theLongestGapIgnoresRefusalsAndEndsWithTheStorm() {
    StormReport report =
        report(
            attempt(true, Outcome.ANSWERED, 1, 25, ""),
            attempt(true, Outcome.ANSWERED, 1, 5, ""),
            attempt(true, Outcome.REFUSED, 1, 40, "levee: busy"),
            attempt(false, Outcome.ANSWERED, 1, 45, ""),
            attempt(true, Outcome.ANSWERED, 1, 70, ""));
    assertThat(report.longestGap()).hasSeconds(35);
    assertThat(report().longestGap()).hasSeconds(60);
  }

  @Test
  void theTextCountsLateQueriesAndGroupsLikeErrors() {
    StormReport report =
        report(
            attempt(false, Outcome.ANSWERED, 1999, 1, ""),
            attempt(false, Outcome.ANSWERED, 2000, 2, ""),
            attempt(true, Outcome.REFUSED, 1, 3, "levee: needs 12.5 MB"),
            attempt(true, Outcome.REFUSED, 1, 4, "levee: needs 700 MB"));
    assertThat(report.text())
        .contains("450 MB of 600 MB headroom (75%)", "1 took 2 s or more", "2 x levee: needs # MB");
    assertThat(report.lastMiss()).contains(Duration.ofSeconds(2));
  }
}
