package levee.testbed.evaluation;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an evaluation found.
 *
 * @param estimates from {@code explain}, one for each test
 * @param months null if only Levee was scored
 * @param repairs measured restarts; empty if the node was simulated or could not be restarted
 */
record Findings(
    Table table,
    boolean simulated,
    int headrooms,
    List<Measured> tests,
    List<LeveeAdmin.Estimate> estimates,
    List<Row> rows,
    @Nullable Months months,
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

  Score levee() {
    return rows.stream().filter(row -> row.guard().equals(LEVEE)).findFirst().orElseThrow().score();
  }

  Duration repair() {
    return repairs.isEmpty()
        ? ASSUMED_REPAIR
        : repairs.stream().reduce(Duration.ZERO, Duration::plus).dividedBy(repairs.size());
  }
}
