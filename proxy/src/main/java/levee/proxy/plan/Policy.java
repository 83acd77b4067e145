package levee.proxy.plan;

import levee.model.ledger.Priority;

/**
 * How one client's queries on one table are judged.
 *
 * @param threshold the largest share of a node's available memory that one query may take
 * @param maxRows the most rows that one query may match
 */
public record Policy(
    double threshold, long maxRows, Priority priority, Oversized oversized, boolean transcode) {
  public static final long NO_CAP = Long.MAX_VALUE;

  /** What becomes of a query that does not fit. */
  public enum Oversized {
    REFUSE,
    SLICE
  }
}
