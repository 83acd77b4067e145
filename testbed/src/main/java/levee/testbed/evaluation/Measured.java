package levee.testbed.evaluation;

import java.time.Duration;

/**
 * A query that was run alone on a rested node.
 *
 * @param cpu the node's, on all cores together
 * @param answered false if Riak's own limits turned it into an error
 */
record Measured(Query query, long peakBytes, Duration elapsed, Duration cpu, boolean answered) {}
