package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.ScanRate;
import levee.model.ledger.Claim;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakException;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.Probe;
import levee.proxy.size.ProbeRisk;
import levee.proxy.size.RowTotals;
import org.jspecify.annotations.Nullable;

/**
 * Finds the next part of a range that is safe to ask for: one whose bound fits a node.
 *
 * <pre>
 *   bounded by its key or a trusted count? --yes--> found
 *     | no
 *   probe it --fast enough--> found
 *     | too slow
 *   probe it on a quiet node --fast enough--> found
 *     | too slow again, so it is the rows
 *   narrow it, and start over
 * </pre>
 *
 * <p>Where a probe is not worth its {@linkplain ProbeRisk risk}, a part is narrowed until its
 * presumed bound fits instead.
 */
final class SliceFinder {

  /**
   * Parts aim this far under what would be accepted, since probes vary, and small queries need room
   * for their own bounds. The whole may come nearer.
   */
  private static final double AIM = 0.55;

  /** Past this much room, a slice leaves half of it to the slices that run beside it. */
  private static final long SHARED_ROOM_BYTES = 200_000_000;

  private static final double AIM_OF_WHOLE = 0.85;

  /** A slice is planned at this part of the memory available, at most. */
  private static final int SLICES_IN_MEMORY = 4;

  /** So many workers' heaps from a run of slices come to {@code slice_size}. */
  private static final int HEAPS_IN_A_SLICE = 40;

  private static final long MIN_SLICE_BYTES = 1_000_000;

  /** A large query does not begin with less room than this. */
  private static final long FIRST_STEP_BYTES = 8_000_000;

  private static final double MAX_SLOWNESS = 1.5;
  private static final double MIN_GROWTH = 1.5;
  private static final double MAX_GROWTH = 8;

  /** A probe that is this many times too slow is not so by chance, unless it was of a busy node. */
  private static final int CLEARLY_SLOW = 3;

  /**
   * Once slices have shown what to expect, a slow probe is more often a busy node than a burst of
   * rows, and narrower slices would only make it busier. So many probes are tried first.
   */
  private static final int PROBES_AGAINST_DELAY = 8;

  /** Delay is seldom longer, and a probe this slow costs too much to repeat. */
  private static final Duration MAX_DELAY = Duration.ofMillis(50);

  /** A probe that takes longer could bound nothing on most nodes, and is not waited for. */
  private static final Duration MIN_PROBE_TIMEOUT = Duration.ofMillis(400);

  private static final long QUIET_WAIT_NANOS = Duration.ofMillis(300).toNanos();
  private static final long PAUSE_NANOS = Duration.ofMillis(5).toNanos();

  private final QueryExecutor shared;
  private final Pace pace;
  private final Scan scan;
  private final int sqlBytes;
  private final SliceRanges ranges;
  private final RiskedProbes risked;
  private final PresumedParts presumedParts;
  private long maxBytes;
  private long maxRows = Long.MAX_VALUE;
  private boolean wholeWanted;
  private boolean hasPassed;
  private double growth = MAX_GROWTH;

  /** How many times as long as on an idle node the probes of this query have lately taken. */
  private double slowness = 1.25;

  // Of the present part.
  private @Nullable Duration leastTime;
  private boolean overdue;
  private Duration expectedTime = Duration.ZERO;
  private int probes;
  private boolean quietDenied;
  private int narrowings;
  private @Nullable Size found;

  SliceFinder(QueryExecutor shared, Pace pace, Scan scan, int sqlBytes, SliceRanges ranges) {
    this.shared = shared;
    this.pace = pace;
    this.scan = scan;
    this.sqlBytes = sqlBytes;
    this.ranges = ranges;
    this.risked = new RiskedProbes(shared.risk);
    this.presumedParts = new PresumedParts(shared, pace, scan, ranges);
    this.maxBytes = shared.slicing.sliceBytes();
  }

  /**
   * The first part is all of the range if that can be bounded, however large a slice it would be.
   */
  SliceFinder preferringWhole() {
    wholeWanted = true;
    return this;
  }

  /** Parts aim at no more rows than these. */
  SliceFinder aimingAt(long rows) {
    maxRows = rows;
    return this;
  }

  SliceRanges ranges() {
    return ranges;
  }

  CompletableFuture<Size> next() {
    return Turns.repeat(pace.caller().loop(), this::turn)
        .thenApply(done -> Objects.requireNonNull(found));
  }

  /** The part has been asked for. */
  void pass() {
    // With a filter, a reply does not show the rows that the next probe will have to read.
    ranges.pass(scan.filtered() ? Math.min(growth, 2) : growth);
    growth = Math.min(MAX_GROWTH, 2 * growth);
    wholeWanted = false;
    hasPassed = true;
    narrowings = 0;
    forgetProbes();
  }

  /** A part that was passed has not been read. */
  void returnTo(TimeRange part) {
    ranges.returnTo(part);
    forgetProbes();
  }

  /** The part was found and then turned out too large. Says whether it could be made smaller. */
  boolean halve() {
    return narrow(0.5);
  }

  /** Riak's own size limit rejected a part of this price. */
  void keepBelow(long bytes) {
    maxBytes = Math.max(MIN_SLICE_BYTES, Math.min(maxBytes, bytes / 2));
  }

  private void forgetProbes() {
    leastTime = null;
    overdue = false;
    probes = 0;
  }

  private boolean narrow(double factor) {
    if (!ranges.narrow(factor)) {
      return false;
    }
    wholeWanted = false;
    forgetProbes();
    return true;
  }

  /** Counts are consulted again after each halving, since the rows may all be at the far end. */
  private CompletableFuture<Long> turn() {
    while (true) {
      Scan part = ranges.isCuttable() ? scan.over(ranges.current()) : scan;
      boolean whole = wholeWanted && ranges.isLast();
      boolean barred = shared.risk.isProbeBarred(part);
      if (barred) {
        forgetProbes();
      }
      Size size =
          shared.sizer.size(
              part, sqlBytes, Encoding.TTB, overdue ? null : leastTime, RowTotals.NONE);
      Optional<Size> presumed =
          barred || (probes == 0 && !risked.isWorthAnother(size))
              ? shared.presumed.of(size, scan, hasPassed)
              : Optional.empty();
      size = presumed.orElse(size);
      Size shown =
          overdue
              ? shared.sizer.size(part, sqlBytes, Encoding.TTB, leastTime, RowTotals.NONE)
              : size;
      long roomBytes =
          shared.admission.boundRoomBytes(
              scan.version(),
              shown.bound(),
              pace.isHeavy() || shown.heavy(),
              pace.caller().threshold());
      boolean doubtful =
          probes == 1
              && size.heavy()
              && !pace.isHeavy()
              && size.rows().evident() > 2 * size.rows().recorded();
      // Slices show their rows better than a probe does, so it has only to bound the later ones.
      double excess = doubtful || (hasPassed && probes > 0) ? 0 : excess(size, whole);
      if (excess > 1
          && narrow(probes == 0 ? Math.max(0.5, AIM_OF_WHOLE / excess) : AIM_OF_WHOLE / excess)) {
        continue;
      }
      if (probes == 0
          ? shared.needsNoProbe(size, roomBytes)
          : size.bound().bytes() <= roomBytes && !doubtful) {
        return presumed.isPresent() ? acceptPresumed(size, roomBytes) : accept(size);
      }
      pace.checkTime();
      if (presumed.isPresent()) {
        double share = presumedParts.narrowing(size, roomBytes, atRestRoomBytes());
        if (share == 1 || !narrow(share)) {
          return size.bound().bytes() <= roomBytes
              ? acceptPresumed(size, roomBytes)
              : onPresumedTooLarge(size, roomBytes);
        }
      } else if (probes == 0) {
        if (!ProbeRisk.isHarmless(part)
            && part.quanta() > RiskedProbes.MAX_QUANTA
            && narrow(Math.max(0.5, (double) RiskedProbes.MAX_QUANTA / (double) part.quanta()))) {
          continue;
        }
        long ownBytes =
            whole ? roomBytes : Math.min(roomBytes, Math.max(SHARED_ROOM_BYTES, roomBytes / 2));
        if (!narrowForIdleProbe(size, ownBytes, whole)) {
          return probe(shown, roomBytes, narrowings > 0);
        }
      } else if (isWorthAnotherProbe(shared.overrun(shown, roomBytes))) {
        return probe(shown, roomBytes, true);
      } else if (!narrowForSlowProbe(shown, roomBytes)) {
        return onUncuttable(shown, roomBytes);
      }
    }
  }

  private CompletableFuture<Long> acceptPresumed(Size size, long roomBytes) {
    Optional<CompletableFuture<Void>> looking =
        hasPassed ? presumedParts.readFarEnd(size, roomBytes) : Optional.empty();
    return looking.isPresent() ? looking.get().thenApply(counted -> 0L) : accept(size);
  }

  /**
   * For a part that does not fit and cannot be narrowed. Unless it never will, it waits for room.
   */
  private CompletableFuture<Long> onPresumedTooLarge(Size size, long roomBytes) {
    if (size.bound().bytes() <= atRestRoomBytes()) {
      return completedFuture(PAUSE_NANOS);
    }
    if (size.scan().quanta() <= RiskedProbes.MAX_QUANTA && shared.risk.tryLastResort(size)) {
      return probe(size, roomBytes, false);
    }
    throw new RefusedException(pace.referee().uncuttable(size));
  }

  private CompletableFuture<Long> accept(Size size) {
    if (leastTime != null) {
      double ratio = (double) leastTime.toNanos() / (double) expectedTime.toNanos();
      slowness += (Math.max(1, Math.min(MAX_SLOWNESS, ratio)) - slowness) / 2;
    }
    found = size;
    return completedFuture(Turns.DONE);
  }

  private long emptyBytes(Size size) {
    return shared.sizer.emptyPrice(size.scan(), sqlBytes).bytes();
  }

  private boolean isWorthAnotherProbe(double overrun) {
    if (overdue || leastTime == null) {
      return false;
    }
    if (hasPassed && !scan.filtered() && leastTime.compareTo(MAX_DELAY) < 0) {
      return probes < PROBES_AGAINST_DELAY;
    }
    return probes < (narrowings > 1 ? 1 : 2) + (overrun < CLEARLY_SLOW ? 1 : 0);
  }

  private boolean narrowForSlowProbe(Size size, long roomBytes) {
    // Each slice would pay for a long statement again.
    if (shared.sizer.statementBytes(scan, sqlBytes) > roomBytes / 2
        || emptyBytes(size) >= roomBytes
        || !narrow(Math.min(0.5, AIM / shared.overrun(size, roomBytes)))) {
      return false;
    }
    narrowings++;
    growth = MIN_GROWTH;
    return true;
  }

  /**
   * Unless it is too large even for a node at rest, a later probe may be faster or find more room.
   */
  private CompletableFuture<Long> onUncuttable(Size size, long roomBytes) {
    if (probes >= (overdue ? 2 : 3)
        && size.bound().bytes() > atRestRoomBytes()
        && (size.rows().evident() > 0 || emptyBytes(size) > roomBytes / 2)) {
      shared.feedback.onUnread(size);
      throw new RefusedException(pace.referee().uncuttable(size));
    }
    return probe(size, roomBytes, true).thenApply(pauseNanos -> pauseNanos + PAUSE_NANOS);
  }

  private long atRestRoomBytes() {
    return shared.admission.ceilingBytes(scan.version(), pace.caller().threshold());
  }

  /** How many times too large the part is by its estimate, of which a mere guess is no part. */
  private double excess(Size size, boolean whole) {
    Size.Rows rows = size.rows();
    double bytes = (double) size.price().bytes() * rows.evidentShare();
    if (whole) {
      double tooLarge = probes == 0 ? 0 : bytes / (double) Math.max(1, atRestRoomBytes());
      return Math.max(tooLarge, heapExcess(size, Long.MAX_VALUE));
    }
    long admissibleBytes =
        shared.admission.admissibleBytes(scan.version(), pace.caller().threshold());
    long limitBytes =
        Math.min(maxBytes, Math.max(MIN_SLICE_BYTES, admissibleBytes / SLICES_IN_MEMORY));
    double rowsBytes = bytes - (double) emptyBytes(size);
    double excess =
        Math.max(rowsBytes / (double) limitBytes, (double) rows.evident() / (double) maxRows);
    // A probe is not wasted for a little.
    return Math.max(
        rows.evident() <= 1 ? 0 : probes == 0 ? excess : excess / 2,
        heapExcess(size, maxBytes / HEAPS_IN_A_SLICE));
  }

  /**
   * Rows that a probe cannot tell from delay may still be too many for a worker to keep. Cutting a
   * part for that is worth a second probe only where the node's own limit is at stake.
   */
  private double heapExcess(Size size, long mostHeapBytes) {
    if (leastTime == null) {
      return shared.heapExcess(size, mostHeapBytes);
    }
    boolean unseen =
        size.rows().evident() == 0 && size.rows().basis() != Size.Basis.COUNTED && !scan.filtered();
    return shared.heapExcess(
            unseen ? shared.sizer.ifUndelayed(size, leastTime) : size, Long.MAX_VALUE)
        / 2;
  }

  /** Spares a probe that its quanta and its known rows would make too slow even on an idle node. */
  private boolean narrowForIdleProbe(Size size, long roomBytes, boolean whole) {
    Duration expected =
        hasPassed ? shared.sizer.extrapolatedProbeTime(size) : shared.sizer.expectedProbeTime(size);
    expectedTime = expected;
    long emptyBytes = emptyBytes(size);
    Size ifIdle = shared.sizer.size(size.scan(), sqlBytes, Encoding.TTB, expected, RowTotals.NONE);
    double boundBytes = (double) (ifIdle.bound().bytes() - emptyBytes);
    double allowedNanos =
        (double) expected.toNanos()
            + (double) shared.sizer.scanTime(expected).toNanos()
                * ((double) (roomBytes - emptyBytes) / Math.max(1, boundBytes) - 1);
    double scanNanos = slowness * (double) (expected.toNanos() - ScanRate.FIXED_NANOS);
    double aimNanos =
        Math.max(AIM * allowedNanos - ScanRate.FIXED_NANOS, ScanRate.FIXED_NANOS / 2.0);
    boolean fits =
        whole
            ? (double) expected.toNanos() <= AIM_OF_WHOLE * allowedNanos
            : scanNanos <= 1.2 * aimNanos;
    return !fits && scanNanos > aimNanos && narrow(Math.max(0.5, aimNanos / scanNanos));
  }

  private CompletableFuture<Long> probe(Size size, long roomBytes, boolean quietly) {
    boolean quiet = quietly && !quietDenied && pace.turn() != Claim.Turn.FIRST_STEP;
    quietDenied = false;
    risked.onSending(size.scan());
    Caller caller =
        quiet ? pace.caller().until(shared.clock.getAsLong() + QUIET_WAIT_NANOS) : pace.caller();
    Claim.Turn turn = quiet ? Claim.Turn.QUIET : pace.turn();
    long leastBytes =
        turn == Claim.Turn.FIRST_STEP && !pace.isPatient()
            ? Math.min(FIRST_STEP_BYTES, atRestRoomBytes() / 2)
            : 0;
    return shared
        .prober
        .probe(size.scan(), caller, turn, leastBytes, timeout(roomBytes))
        .thenCompose(probe -> onProbe(probe, size.scan(), roomBytes, quiet));
  }

  /** Longer than any probe whose bound could fit: a second's rows take a node over 4 GB. */
  private static Duration timeout(long roomBytes) {
    Duration useful = Duration.ofMillis(Math.min(roomBytes / 4_000_000, 60_000));
    return useful.compareTo(MIN_PROBE_TIMEOUT) > 0 ? useful : MIN_PROBE_TIMEOUT;
  }

  private CompletableFuture<Long> onProbe(Probe probe, Scan part, long roomBytes, boolean quiet) {
    if (probe instanceof Probe.Failed failed) {
      return onFailure(failed.dispatch(), quiet);
    }
    Duration time =
        probe instanceof Probe.Timed timed ? timed.time() : ((Probe.Overdue) probe).time();
    if (time.isZero()) {
      return completedFuture(0L);
    }
    probes++;
    if (leastTime == null
        || time.compareTo(leastTime) < 0
        || (overdue && probe instanceof Probe.Timed)) {
      leastTime = time;
      overdue = probe instanceof Probe.Overdue;
    }
    Size size = shared.sizer.size(part, sqlBytes, Encoding.TTB, time, RowTotals.NONE);

    pace.onProbed(time.toNanos(), size.bound().bytes() <= roomBytes);
    return completedFuture(0L);
  }

  private CompletableFuture<Long> onFailure(Dispatch dispatch, boolean quiet) {
    if (dispatch instanceof Dispatch.Lost lost) {
      return pace.onLost(lost);
    }
    if (dispatch instanceof Dispatch.Denied denied) {
      quietDenied = quiet;
      boolean mayPass = quiet || (!denied.denial().reason().temporary() && halveQuanta());
      return completedFuture(mayPass ? 0 : pace.onDenied(denied.denial()));
    }
    RiakError error =
        dispatch instanceof Dispatch.Replied replied ? replied.summary().error() : null;
    if (error == null) {
      throw new RefusedException(pace.referee().quarantined());
    }
    if (error.code() == RiakError.TOO_MANY_QUANTA && halve()) {
      ranges.stayNarrow();
      return completedFuture(0L);
    }
    if (error.isPassing()) {
      return completedFuture(pace.retry("the node answered with error " + error.code()));
    }
    throw new RefusedException(
        RefusalReason.COUNT_FAILED,
        "the query's size cannot be found: "
            + Failures.describe(new RiakException(error))
            + ". Retry in 2 s.");
  }

  /** Quanta are all that a probe's own price depends on. */
  private boolean halveQuanta() {
    return ranges.isCuttable() && scan.over(ranges.current()).quanta() > 1 && halve();
  }
}
