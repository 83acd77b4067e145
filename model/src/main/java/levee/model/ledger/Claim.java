package levee.model.ledger;

import java.time.Duration;
import java.util.Optional;
import levee.model.cost.Price;
import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/**
 * A request to run one query.
 *
 * @param price what it will probably take, which is reserved
 * @param bound the most that it can take, which must fit beside the bounds of all others that run
 * @param client claims with equal clients share one turn in the queue
 * @param threshold the largest part of a node's available memory that the query may take
 * @param preferredNode used if the query fits there; or {@link #ANY_NODE}
 * @param maxStall the longest that it may block its node, if that is not the usual limit
 * @param deadlineNanos when to stop waiting, on the admission's clock; a claim that is already past
 *     it is still granted if it need not wait
 * @param version the only one whose nodes may be sent it, or null if any may
 */
public record Claim(
    Price price,
    Price bound,
    Turn turn,
    Object client,
    Priority priority,
    double threshold,
    Optional<Duration> maxStall,
    int preferredNode,
    long deadlineNanos,
    Footprint footprint,
    @Nullable RiakVersion version) {
  public static final int ANY_NODE = -1;

  /** How a claim takes its turn. */
  public enum Turn {
    /** As a small or a large query, by its own price. */
    BY_PRICE,
    /** The same, but only once a worker is free, since a wait in the node would pass for a scan. */
    PROBE,
    /** By its price, but ahead of those that have not begun, since its probe has queued already. */
    PROBED,
    /** As a large query, since it is the first step of one. */
    FIRST_STEP,
    /** The same, but ahead of first steps, so that few large queries are under way at a time. */
    NEXT_STEP,
    /** On a node that runs next to nothing else, since it is a probe and its time is its result. */
    QUIET,
    /** At once if its memory fits, since it is no SELECT, and so needs none of the workers. */
    NO_WORKER;

    /** Whether it is one of a large query's steps. */
    public boolean isStep() {
      return this == FIRST_STEP || this == NEXT_STEP;
    }

    boolean isUnderWay() {
      return this == PROBED || this == NEXT_STEP || this == QUIET;
    }
  }

  public Claim {
    if (!(threshold > 0)) {
      throw new IllegalArgumentException("threshold must be above 0, not " + threshold);
    }
  }

  /** A claim whose price is certain, with an {@linkplain Footprint#UNKNOWN unknown} footprint. */
  public Claim(
      Price price,
      Object client,
      Priority priority,
      double threshold,
      int preferredNode,
      long deadlineNanos) {
    this(
        price,
        price,
        Turn.BY_PRICE,
        client,
        priority,
        threshold,
        Optional.empty(),
        preferredNode,
        deadlineNanos,
        Footprint.UNKNOWN,
        null);
  }

  Duration maxStall(AdmissionLimits limits) {
    return maxStall.orElse(limits.workers().maxStall());
  }

  boolean needsWorker() {
    return turn != Turn.NO_WORKER;
  }

  /** What it may take on its node beyond its price. */
  long excessBytes() {
    return Math.max(0, bound.bytes() - price.bytes());
  }
}
