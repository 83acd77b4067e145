package levee.testbed.storm;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import levee.testbed.fleet.RedisProcess;
import levee.testbed.process.Programs;
import levee.testbed.rivers.GeneratedReadings;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import levee.testbed.storm.Attempt.Outcome;
import levee.testbed.storm.StormCommand.Guards;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Short, seeded storms against the stand-in, through packaged Levees and a real Prometheus. */
class StormIT {
  private static final long HEADROOM_BYTES = 600_000_000;
  private static final Duration SCRAPE = Duration.ofSeconds(2);
  private static final Storm.Plan PLAN =
      new Storm.Plan(
          100, Duration.ofSeconds(12), Duration.ofSeconds(1), 0.1, Duration.ofMinutes(1), 1);

  private final Readings readings = new GeneratedReadings(1, 3, 100_000);
  private final Queries queries = new Queries(readings, "storm", 64_000);
  private StandIn node;

  @BeforeEach
  void load() throws Exception {
    Programs.require("prometheus");

    node = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 1, 1));
    Loader.load(node.address(), "storm", 7, readings);
    node.setHeadroom(HEADROOM_BYTES);
  }

  @AfterEach
  void stop() {
    if (node != null) {
      node.close();
    }
  }

  @Test
  void withNoGuardTheStormKillsTheNode() throws Exception {
    var brief = new Storm.Plan(100, Duration.ofSeconds(4), PLAN.think(), 0.1, Duration.ZERO, 1);
    assertThat(
            Storm.run(brief, queries, node, List.of(new StormClient.Target(node.address(), false)))
                .crashes())
        .isPositive();
  }

  @Test
  void oneLeveeHoldsTheLine() throws Exception {
    assertHeld(
        StormCommand.throughLevee(
            PLAN, queries, node, new Guards(1, SCRAPE, false, true, List.of())));
  }

  @Test
  void threeLeveesHoldItTogether() throws Exception {
    try (var redis = new RedisProcess()) {
      List<String> flags = List.of("--ledger", redis.url());
      assertHeld(
          StormCommand.throughLevee(
              PLAN, queries, node, new Guards(3, SCRAPE, false, false, flags)));
    }
  }

  /** A busy machine may make a small query wait out its deadline, so that is not asserted. */
  private static void assertHeld(StormReport report) {
    assertThat(report.crashes()).as(report.text()).isZero();
    assertThat(report.attempts())
        .as(report.text())
        .extracting(Attempt::outcome)
        .containsOnly(Outcome.ANSWERED, Outcome.REFUSED);
    assertThat(report.small().map(Attempt::problem).filter(problem -> problem.contains("memory")))
        .as(report.text())
        .isEmpty();
    assertThat(report.large().map(Attempt::outcome)).as(report.text()).contains(Outcome.ANSWERED);
    assertThat(report.recovery()).as(report.text()).isPresent();
  }
}
