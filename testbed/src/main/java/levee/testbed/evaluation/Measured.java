package levee.testbed.evaluation;

import java.time.Duration;
import levee.model.cost.Peak;

/**
 * A query that was run alone on a rested node.
 *
 * @param answered false if Riak's own limits turned it into an error
 */
record Measured(Query query, long peakBytes, Duration elapsed, boolean answered) {
  Peak peak() {
    return new Peak(query.workload(), peakBytes, elapsed.toNanos());
  }
}
