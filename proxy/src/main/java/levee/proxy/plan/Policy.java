package levee.proxy.plan;

import java.time.Duration;
import java.util.Optional;
import levee.model.ledger.Priority;

/**
 * How one client's queries on one table are judged.
 *
 * @param threshold the largest share of a node's available memory that one query may take
 * @param maxRows the most rows that one query may match
 * @param maxWait how long a query may spend being sized and queued
 * @param maxStall the longest that a LIMIT or ORDER BY that is sent whole may block its node, if
 *     that is not {@code admission.max_stall}
 */
public record Policy(
    double threshold,
    long maxRows,
    Priority priority,
    Oversized oversized,
    boolean transcode,
    Duration maxWait,
    Optional<Duration> maxStall) {
  public static final long NO_CAP = Long.MAX_VALUE;

  /** For observe mode, where no rule is to refuse a query. */
  public Policy refusingNothing() {
    return new Policy(threshold, NO_CAP, priority, Oversized.SLICE, transcode, maxWait, maxStall);
  }

  /** What becomes of a query that does not fit. */
  public enum Oversized {
    REFUSE,
    SLICE
  }
}
