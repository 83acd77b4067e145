package levee.model.ledger;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of one lane's waiting claims run, wait on or are refused.
 *
 * <p>Two rules keep large claims from starving. The first claim that needs only the running queries
 * to finish is the <em>blocker</em>, and none passes it. And since draining a node can take longer
 * than one deadline, a blocker that runs out of time leaves its turn to the next claim of its size.
 */
final class LaneScheduler {
  private static final long NOTHING_OWED = Long.MAX_VALUE;

  private final Lane lane;
  private final Supplier<AdmissionLimits> limits;
  private final NodeChooser router;
  private final DenialExplainer denials;
  private final BiFunction<Claim, NodeLedger, Reservation> reserve;
  private final BiConsumer<Waiter, Grant> answer;
  private final WaitQueue queue = new WaitQueue();

  private @Nullable Waiter blocker;
  private long owedBytes = NOTHING_OWED;

  LaneScheduler(
      Lane lane,
      Supplier<AdmissionLimits> limits,
      NodeChooser router,
      BiFunction<Claim, NodeLedger, Reservation> reserve,
      BiConsumer<Waiter, Grant> answer) {
    this.lane = lane;
    this.limits = limits;
    this.router = router;
    this.denials = new DenialExplainer(limits);
    this.reserve = reserve;
    this.answer = answer;
  }

  int waiting() {
    return queue.size();
  }

  boolean hasForegroundWaiting() {
    Waiter first = queue.first();
    return first != null && first.claim().priority() != Priority.BACKGROUND;
  }

  boolean holdsBackLarge() {
    return queue.holdsBackLarge();
  }

  /** Whether a new claim that fits would still have to let a waiting one go first. */
  boolean blocks(Claim claim) {
    return blocker != null && blocker.claim().priority().compareTo(claim.priority()) >= 0;
  }

  Waiter enqueue(Claim claim, boolean backgroundMayRun, long nowNanos) {
    Waiter waiter = queue.add(claim);
    dispatch(backgroundMayRun, nowNanos);
    if (nowNanos - claim.deadlineNanos() >= 0) {
      deny(waiter, null, nowNanos);
    }
    if (queue.size() > limits.get().queueLength()) {
      deny(queue.last(), Reason.QUEUE_FULL, nowNanos);
    }
    return waiter;
  }

  /** Returns false if it was no longer waiting. */
  boolean remove(Waiter waiter) {
    if (waiter.equals(blocker)) {
      blocker = null;
    }
    return queue.remove(waiter);
  }

  /** Grants whatever can run now. */
  void dispatch(boolean backgroundMayRun, long nowNanos) {
    blocker = null;
    Waiter heir = heir();
    if (heir != null && !offer(heir, nowNanos)) {
      return;
    }
    for (Waiter waiter = queue.first(); waiter != null; waiter = queue.after(waiter)) {
      boolean yields =
          waiter.claim().priority() == Priority.BACKGROUND
              && (!backgroundMayRun || hasForegroundWaiting());
      if (yields || !offer(waiter, nowNanos)) {
        return;
      }
    }
  }

  /** The claim that inherits a starved blocker's turn. It never passes a higher priority. */
  private @Nullable Waiter heir() {
    Waiter first = queue.first();
    if (owedBytes == NOTHING_OWED || first == null || !hasForegroundWaiting()) {
      return null;
    }
    for (Waiter waiter = first;
        waiter != null && waiter.claim().priority() == first.claim().priority();
        waiter = queue.after(waiter)) {
      if (waiter.claim().price().bytes() >= owedBytes
          && router.fitsWhenDrained(waiter.claim(), lane)) {
        return waiter;
      }
    }
    return null;
  }

  /** Returns whether the claims behind this one may be tried. */
  private boolean offer(Waiter waiter, long nowNanos) {
    Claim claim = waiter.claim();
    Placement placement = router.place(claim, lane);
    Reason obstacle = placement.obstacle();
    if (obstacle == null) {
      queue.serve(waiter);
      if (claim.price().bytes() >= owedBytes) {
        owedBytes = NOTHING_OWED;
      }
      answer.accept(waiter, new Grant.Granted(reserve.apply(claim, placement.node())));
    } else if (!obstacle.temporary()) {
      deny(waiter, obstacle, nowNanos);
    } else if (obstacle == Reason.NO_NODE) {
      // Those behind it may be for another version.
      return router.hasServingNode();
    } else if (obstacle == Reason.NOT_QUIET) {
      queue.holdBackLarge(waiter);
    } else if (obstacle != Reason.BUFFER_BUSY && router.fitsWhenDrained(claim, lane)) {
      blocker = waiter;
      return false;
    }
    return true;
  }

  /** Refuses the claims whose deadline has passed. */
  void expire(long nowNanos) {
    if (blocker != null && nowNanos - blocker.claim().deadlineNanos() >= 0) {
      long bytes = blocker.claim().price().bytes();
      // An heir that starves as well hands on the same debt, which must not creep up to the
      // largest.
      owedBytes = Math.min(owedBytes, bytes);
    }
    for (Waiter waiter : queue.inOrder()) {
      if (nowNanos - waiter.claim().deadlineNanos() >= 0) {
        deny(waiter, null, nowNanos);
      }
    }
  }

  /** Refuses a claim that still waits, for the given reason or else for what is in its way. */
  private void deny(Waiter waiter, @Nullable Reason given, long nowNanos) {
    if (remove(waiter)) {
      Placement placement = router.place(waiter.claim(), lane);
      Reason reason = given != null ? given : placement.obstacle();
      answer.accept(
          waiter,
          denials.of(
              waiter.claim(), reason == null ? Reason.QUEUED_BEHIND : reason, placement, nowNanos));
    }
  }
}
