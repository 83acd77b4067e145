package levee.model.ledger;

import levee.model.cost.Price;

/**
 * A request to run one query.
 *
 * @param client claims with equal clients share one turn in the queue
 * @param threshold the largest part of a node's available memory that the query may take
 * @param preferredNode used if the query fits there; or {@link #ANY_NODE}
 * @param deadlineNanos when to stop waiting, on the admission's clock; a claim that is already past
 *     it is still granted if it need not wait
 */
public record Claim(
    Price price,
    Object client,
    Priority priority,
    double threshold,
    int preferredNode,
    long deadlineNanos,
    Footprint footprint) {
  public static final int ANY_NODE = -1;

  public Claim {
    if (!(threshold > 0)) {
      throw new IllegalArgumentException("threshold must be above 0, not " + threshold);
    }
  }

  /** A claim with an {@linkplain Footprint#UNKNOWN unknown} footprint. */
  public Claim(
      Price price,
      Object client,
      Priority priority,
      double threshold,
      int preferredNode,
      long deadlineNanos) {
    this(price, client, priority, threshold, preferredNode, deadlineNanos, Footprint.UNKNOWN);
  }
}
