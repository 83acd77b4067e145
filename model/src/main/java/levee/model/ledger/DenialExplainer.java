package levee.model.ledger;

import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;

/** Puts an obstacle into figures and words for the client. */
final class DenialExplainer {
  private static final Duration SOON = Duration.ofSeconds(1);
  private static final Duration LATER = Duration.ofSeconds(5);

  private final Supplier<AdmissionLimits> limits;

  DenialExplainer(Supplier<AdmissionLimits> limits) {
    this.limits = limits;
  }

  Grant.Denied of(Claim claim, Reason reason, Placement placement, long nowNanos) {
    NodeMemory memory = placement.limiting().memory;
    boolean share = placement.limiting().index != placement.node().index;
    long bytes = share ? claim.price().otherNodeBytes() : claim.price().bytes();
    String where = share ? "another node, which may have to read the rows" : "the node";
    String detail =
        switch (reason) {
          case NEVER_FITS -> "the query is too large for the free memory of " + where;
          case STALLS_NODE ->
              String.format(
                  Locale.ROOT,
                  "LIMIT or ORDER BY over this many rows would block all queries on the node for"
                      + " %.1f s (at most %.1f s is allowed)",
                  (double) claim.price().stallNanos() / 1e9,
                  (double) claim.maxStall(limits.get()).toNanos() / 1e9);
          case HEADROOM_UNKNOWN ->
              memory.reported() instanceof Headroom.Unknown unknown
                  ? "headroom is unknown (" + unknown.reason() + ")"
                  : "headroom is unknown";
          case MEMORY_BUSY ->
              memory.rationed()
                  ? "until its shared ledger is back, this Levee has only a share of the memory of "
                      + where
                  : "other queries are using the memory of " + where;
          case LOOSE_BOUND -> "the node is too busy for the query's size to be found";
          case WORKERS_BUSY, NOT_QUIET -> "the node's query workers are busy";
          case BUFFER_BUSY -> "another query with LIMIT or ORDER BY is running";
          case QUEUED_BEHIND -> "other queries are ahead in the queue";
          case QUEUE_FULL -> "too many queries are waiting";
          case NO_NODE -> "no node is available";
        };
    Duration retryAfter =
        switch (reason) {
          case NEVER_FITS, STALLS_NODE -> Duration.ZERO;
          case HEADROOM_UNKNOWN, NO_NODE -> LATER;
          case LOOSE_BOUND, NOT_QUIET, WORKERS_BUSY, BUFFER_BUSY, QUEUED_BEHIND, QUEUE_FULL -> SOON;
          case MEMORY_BUSY ->
              bytes <= memory.roomWhenDrainedBytes(Lane.LARGE, claim.threshold())
                  ? LATER
                  : memory.untilNextSample(nowNanos).plus(LATER);
        };
    return new Grant.Denied(
        reason,
        bytes,
        reason == Reason.NEVER_FITS ? memory.atRestBytes() : memory.availableBytes(),
        retryAfter,
        detail);
  }
}
