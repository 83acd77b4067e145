package levee.model.ledger;

import java.util.function.Supplier;
import levee.model.cost.Price;
import org.jspecify.annotations.Nullable;

/**
 * One node's query workers, its waiting places and its query buffer.
 *
 * <p>Large queries may take every worker but one, so whatever waits inside the node soon reaches a
 * worker that only small ones use.
 */
final class NodeWorkers {
  /** Not 1, or one query that hangs would keep a node from ever being quiet. */
  private static final int MAX_SMALL_WHEN_QUIET = 2;

  private final Supplier<AdmissionLimits.Workers> limits;

  /** Whether large queries wait a moment, to give another instance of the fleet its turn. */
  boolean yielding;

  private PeerView.Share share = PeerView.Share.WHOLE;
  private int small;
  private int large;
  private int quiet;
  private int largeStalling;
  private long smallStallNanos;

  NodeWorkers(Supplier<AdmissionLimits.Workers> limits) {
    this.limits = limits;
  }

  void setShare(PeerView.Share share) {
    this.share = share;
  }

  @Nullable Reason obstacle(Claim claim, Lane lane) {
    AdmissionLimits.Workers workers = limits.get();
    int places = workers.count() + workers.waitingPlaces();
    int largePlaces = Math.max(1, workers.count() - 1);
    if (small + large >= places) {
      return Reason.WORKERS_BUSY;
    }
    long stallNanos = claim.price().stallNanos();
    if (lane == Lane.SMALL) {
      if (claim.turn() == Claim.Turn.QUIET && large > 0) {
        return Reason.NOT_QUIET;
      }
      int mostSmall =
          switch (claim.turn()) {
            case QUIET -> MAX_SMALL_WHEN_QUIET;
            case PROBE -> Math.max(1, shareOf(workers.count()) - large);
            default -> shareOf(places - largePlaces);
          };
      if (small >= mostSmall) {
        return Reason.WORKERS_BUSY;
      }
      boolean stallsAddUp = stallNanos > 0 && smallStallNanos > 0;
      return stallsAddUp
              && smallStallNanos + stallNanos > workers.maxStall().toNanos() / 2 / share.instances()
          ? Reason.BUFFER_BUSY
          : null;
    }
    int usable = share.alone() ? shareOf(largePlaces) : largePlaces;
    if (large >= (claim.priority() == Priority.BACKGROUND ? 1 : usable)) {
      return Reason.WORKERS_BUSY;
    }
    if (stallNanos > 0 && largeStalling > 0) {
      return Reason.BUFFER_BUSY;
    }
    return yielding || quiet > 0 ? Reason.QUEUED_BEHIND : null;
  }

  private int shareOf(int whole) {
    return Math.max(1, whole / share.instances());
  }

  /** No large query starts while a claim that wanted quiet runs. */
  void addQuiet(int change) {
    quiet += change;
  }

  /** Takes a worker for the claim if it needs one, or with a sign of -1 frees it. */
  void add(Claim claim, Lane lane, int sign) {
    if (claim.needsWorker()) {
      add(claim.price(), lane, sign);
    }
  }

  void add(Price price, Lane lane, int sign) {
    if (lane == Lane.SMALL) {
      small += sign;
      smallStallNanos += sign * price.stallNanos();
    } else {
      large += sign;
      largeStalling += price.stallNanos() > 0 ? sign : 0;
    }
  }

  int running(Lane lane) {
    return lane == Lane.SMALL ? small : large;
  }
}
