package levee.testbed.storm;

import java.time.Duration;

/**
 * One query as its client saw it.
 *
 * @param endedAt time since the storm began
 * @param problem what the client was told, empty if it was answered
 */
record Attempt(
    boolean large, int rows, Outcome outcome, Duration latency, Duration endedAt, String problem) {
  enum Outcome {
    ANSWERED,
    /** An error from Levee. */
    REFUSED,
    /** An error from Riak, or a broken connection. */
    FAILED,
    /** Rows, but not as many as the range holds. */
    WRONG
  }
}
