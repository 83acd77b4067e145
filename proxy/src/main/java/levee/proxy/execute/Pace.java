package levee.proxy.execute;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.model.ledger.Priority;
import levee.model.ledger.Reason;
import levee.protocol.sql.Scan;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.plan.Formats;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which one query's probes and slices take their turns: how long they may wait, in
 * which queue, and what follows a setback. It is used on the caller's event loop.
 *
 * <p>Waiting and probes that prove nothing use up the caller's deadline, and each slice that is
 * read earns some of it back. So a long query goes on for as long as it makes progress.
 */
final class Pace {
  /** A caller with no time left to wait, such as a resend, still gets this long for probes. */
  private static final long MIN_SIZING_NANOS = Duration.ofMillis(500).toNanos();

  /** A slice earns this many times the time that it took. */
  private static final int EARNED_PER_NANO = 4;

  private static final int MAX_TRIES = 4;
  private static final long PATIENT_WAIT_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long STALL_NANOS = Duration.ofSeconds(5).toNanos();
  private static final long RETRY_NANOS = Duration.ofMillis(100).toNanos();

  /** Says what becomes of a query that cannot go on as it is. */
  interface Referee {
    /**
     * Throws a {@link RefusedException}, or makes the query {@linkplain #bePatient patient}.
     *
     * @param denial null if the cause is that probes are too slow
     */
    void onStuck(Grant.@Nullable Denied denial);

    /** For a part that may be too large for any node, and cannot be made smaller. */
    Refusal uncuttable(Size part);

    Refusal quarantined();
  }

  private final QueryExecutor shared;
  private final Scan scan;
  private final Referee referee;
  private final long patienceNanos;
  private final long endNanos;

  /** What a small query may wait past its deadline for its probe: a late answer beats a refusal. */
  private final long graceNanos;

  private Caller caller;
  private long sizingDeadlineNanos;
  private Retries retries;
  private boolean patient;
  private boolean heavy;
  private boolean probed;
  private boolean underWay;
  private boolean hasRead;
  private int failuresInARow;
  private long progressNanos;
  private boolean stallLogged;

  /** The latest setback since a slice was read. */
  private @Nullable String setback;

  Pace(QueryExecutor shared, Scan scan, Caller caller, Duration maxWait, Referee referee) {
    long nowNanos = shared.clock.getAsLong();
    this.shared = shared;
    this.scan = scan;
    this.progressNanos = nowNanos;
    this.caller = caller;
    this.referee = referee;
    this.patienceNanos = Math.max(maxWait.toNanos(), 2 * MIN_SIZING_NANOS);
    this.endNanos =
        nowNanos + Math.max(caller.deadlineNanos() - nowNanos, shared.slicing.deadline().toNanos());
    this.sizingDeadlineNanos =
        nowNanos + Math.max(caller.deadlineNanos() - nowNanos, MIN_SIZING_NANOS);
    this.graceNanos =
        Math.max(0, Math.min(maxWait.toNanos() / 2, caller.deadlineNanos() - nowNanos));
    this.retries = newRetries();
  }

  Referee referee() {
    return referee;
  }

  /** No patient wait is long, so that each turn sees the headroom anew. */
  Caller caller() {
    if (patient) {
      return caller.until(now() + Math.min(PATIENT_WAIT_NANOS, endNanos - now()));
    }
    return heavy || probed ? caller : caller.until(caller.deadlineNanos() + graceNanos);
  }

  /** From now on it waits for room until {@code slicing.deadline}. */
  void bePatient() {
    patient = true;
    heavy = true;
  }

  boolean mayWait() {
    return !caller.hasLeft() && now() - caller.deadlineNanos() < 0;
  }

  boolean isPatient() {
    return patient;
  }

  /** From now on its steps queue as a large query's, however small each is. */
  void beHeavy() {
    heavy = true;
  }

  boolean isHeavy() {
    return heavy;
  }

  Claim.Turn turn() {
    if (!heavy) {
      return Claim.Turn.BY_PRICE;
    }
    return underWay ? Claim.Turn.NEXT_STEP : Claim.Turn.FIRST_STEP;
  }

  /**
   * Throws if the query is not to take another step. A small one goes on for a client that may
   * read.
   */
  void checkTime() {
    if (caller.hasLeft() && (heavy || hasRead)) {
      throw new CancellationException();
    }
    if (now() - endNanos >= 0) {
      throw givenUp(
          "it was not finished within slicing.deadline"
              + (setback == null ? "; ask for a shorter range" : ", and " + stall()));
    }
    if (setback != null && !stallLogged && now() - progressNanos >= STALL_NANOS) {
      stallLogged = true;
      shared.stalls.onStalled(scan.schema().name(), caller.address(), stall());
    }
    if (!patient && now() - sizingDeadlineNanos >= 0) {
      referee.onStuck(null);
    }
  }

  private String stall() {
    return "has read nothing for %s, since %s"
        .formatted(Formats.duration(Duration.ofNanos(now() - progressNanos)), setback);
  }

  /**
   * A probe has had its turn. Its time was no wait, though it counts half if it bounded nothing.
   */
  void onProbed(long nanos, boolean useful) {
    // Its wait for a first turn is over, and the work that it has cost is not to be wasted.
    if (turn() == Claim.Turn.FIRST_STEP) {
      extend(patienceNanos / 2);
    } else if (!probed) {
      extend(graceNanos + graceNanos / 2);
    }
    probed = true;
    if (!useful) {
      setback =
          "the node is too busy, or its free memory too little, for a probe to bound the next slice";
    }
    underWay = heavy;
    extend(useful ? nanos : nanos / 2);
  }

  /**
   * Returns the pause before the next slice.
   *
   * @param progress false if it was so narrow that a range of such slices would never end
   */
  long onSliceRead(long nanos, boolean progress) {
    failuresInARow = 0;
    retries = newRetries();
    hasRead = true;
    progressNanos = now();
    setback = null;
    stallLogged = false;
    extend(progress ? EARNED_PER_NANO * nanos : 0);
    return Math.min((long) (rest() * (double) nanos), Math.max(0, endNanos - now()));
  }

  /** A pause lets the node's allocator give memory back, and is of no other use to a client. */
  private double rest() {
    if (caller.priority() == Priority.BACKGROUND) {
      return 1;
    }
    return patient && isMemoryShort() ? shared.slicing.rest() : 0;
  }

  private boolean isMemoryShort() {
    double threshold = caller.threshold();
    return shared.admission.admissibleBytes(scan.version(), threshold)
        < shared.admission.ceilingBytes(scan.version(), threshold) / 4;
  }

  private void extend(long nanos) {
    long mostNanos = now() + patienceNanos;
    sizingDeadlineNanos += Math.max(0, Math.min(nanos, mostNanos - sizingDeadlineNanos));
    long deadlineNanos = caller.deadlineNanos();
    caller = caller.until(deadlineNanos + Math.max(0, Math.min(nanos, mostNanos - deadlineNanos)));
  }

  /** Completes with the pause before the step is tried again. */
  CompletableFuture<Long> onLost(Dispatch.Lost lost) {
    extend(lost.tookNanos());
    setback = lost.failure().getMessage();
    return retries
        .nextNode(lost)
        .thenApply(
            node -> {
              caller = caller.preferring(node);
              return 0L;
            });
  }

  /** For a denial that a smaller step would meet too. Returns the pause before the next try. */
  long onDenied(Grant.Denied denial) {
    setback = denial.detail();
    if (!patient) {
      referee.onStuck(denial);
    }
    // A survey is in no hurry, and the next sample may show more memory.
    if (denial.reason().temporary() || caller.priority() == Priority.BACKGROUND) {
      return denial.reason() == Reason.NO_NODE ? retry(denial.detail()) : RETRY_NANOS;
    }
    throw givenUp("even its smallest slice is refused: " + denial.detail());
  }

  /** Returns the pause before the next try, unless there have been too many. */
  long retry(String cause) {
    setback = cause;
    if (++failuresInARow == MAX_TRIES) {
      throw givenUp("a slice failed " + MAX_TRIES + " times: " + cause);
    }
    return RETRY_NANOS << failuresInARow;
  }

  static RefusedException givenUp(String cause) {
    return new RefusedException(
        RefusalReason.SLICE_FAILED, "the sliced query was given up: " + cause);
  }

  private Retries newRetries() {
    return shared.forwarder.retries(caller.connections(), scan.version(), Resend.SAFE);
  }

  private long now() {
    return shared.clock.getAsLong();
  }
}
