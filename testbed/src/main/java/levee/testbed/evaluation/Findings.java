package levee.testbed.evaluation;

import java.time.Duration;
import java.util.List;

/**
 * What an evaluation found.
 *
 * @param estimates the untrained Levee's, one for each test
 * @param repairs measured restarts; empty if the node was simulated or could not be restarted
 */
record Findings(
    Table table,
    boolean simulated,
    List<Measured> tests,
    List<LeveeGuard.Estimate> estimates,
    List<Row> rows,
    Months months,
    List<Duration> repairs) {
  static final String NO_GUARD = "No guard";
  static final String STOCK_LIMITS = "Riak's stock limits";
  static final String PUBLISHED = "Published method";
  static final String LEVEE = "Levee";
  static final String CALIBRATED = "Levee after `levee calibrate`";

  /** Stands in for a restart that cannot be measured. */
  static final Duration ASSUMED_REPAIR = Duration.ofSeconds(30);

  record Row(String guard, int trainingQueries, Score score) {}

  /** The fullest station's months, asked for one after another. */
  record Months(long headroomBytes, List<Outages.Step> unguarded, List<Outages.Step> guarded) {}

  Duration repair() {
    return repairs.isEmpty()
        ? ASSUMED_REPAIR
        : repairs.stream().reduce(Duration.ZERO, Duration::plus).dividedBy(repairs.size());
  }
}
