package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Grant;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.cluster.RiakException;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.plan.SliceSettings;
import levee.proxy.size.BusySeriesProber;
import levee.proxy.size.PresumedBounds;
import levee.proxy.size.ProbeRisk;
import levee.proxy.size.Prober;
import levee.proxy.size.QuerySizer;
import levee.proxy.size.ReplyFeedback;
import org.jspecify.annotations.Nullable;

/** What all executions share, and the way to start one. Thread-safe. */
public final class QueryExecutor {
  /**
   * What wide rows can cost that a probe does not see. LevelDB holds up to 60 MB of a vnode's
   * latest writes in memory, where a scan passes over a row of any width in no time.
   */
  private static final long UNSEEN_WIDTH_BYTES = 120_000_000;

  private static final int MAX_PARTS_FOR_WIDTH = 8;

  /** A probe seldom gives a tighter bound than this, or than so many times the price. */
  private static final long PROBES_BOUND_BYTES = 32_000_000;

  private static final int TIGHT_TIMES_PRICE = 4;
  private static final int PRESUMED_SIDE_BY_SIDE = 3;

  final QuerySizer sizer;
  final Prober prober;
  final ProbeRisk risk;
  final PresumedBounds presumed;
  final BusySeriesProber busySeries;
  final ReplyFeedback feedback;
  final Admission admission;
  final Dispatcher dispatcher;
  final Forwarder forwarder;
  final Spool spool;
  final ServiceAccount account;
  final StallLog stalls;
  final SliceSettings slicing;
  final LongSupplier clock;
  final InstantSource wall;
  final Semaphore slicedPlaces;
  final Metrics.Counter slicesSent;
  final Metrics.Counter countsSent;
  final AtomicInteger counting = new AtomicInteger();

  /** The parts of the server that running a SELECT draws on. */
  public record Parts(
      QuerySizer sizer,
      Prober prober,
      ProbeRisk risk,
      PresumedBounds presumed,
      BusySeriesProber busySeries,
      ReplyFeedback feedback,
      Admission admission,
      Dispatcher dispatcher,
      Forwarder forwarder,
      Spool spool,
      ServiceAccount account,
      StallLog stalls) {}

  public QueryExecutor(
      Parts parts, SliceSettings slicing, Metrics metrics, LongSupplier clock, InstantSource wall) {
    this.sizer = parts.sizer();
    this.prober = parts.prober();
    this.risk = parts.risk();
    this.presumed = parts.presumed();
    this.busySeries = parts.busySeries();
    this.feedback = parts.feedback();
    this.admission = parts.admission();
    this.dispatcher = parts.dispatcher();
    this.forwarder = parts.forwarder();
    this.spool = parts.spool();
    this.account = parts.account();
    this.stalls = parts.stalls();
    this.slicing = slicing;
    this.clock = clock;
    this.wall = wall;
    slicedPlaces = new Semaphore(slicing.maxQueries());
    slicesSent = metrics.counter("levee_slices_total", "Slices sent to nodes.");
    countsSent =
        metrics.counter(
            "levee_count_queries_total", "Slices sent only to count or to sample rows.");
    metrics.gauge("levee_counts_waiting", "Ranges being counted.", counting::get);
    metrics.gauge(
        "levee_sliced_queries",
        "Oversized queries being answered in slices.",
        () -> slicing.maxQueries() - slicedPlaces.availablePermits());
    metrics.gauge(
        "levee_spool_bytes", "Disk that spooled replies take.", () -> (double) spool.usedBytes());
  }

  /** Applies the rules for this table and caller. Nothing is sent yet. */
  public Execution prepare(QueryRequest request, Scan scan, Caller caller, QuerySettings settings) {
    Policy policy = settings.policy(scan.schema().name(), caller.address());
    boolean coveredInSlices =
        request.query().cover() != null && NodeCrashes.ofStatement(scan).isPresent();
    Scan read = coveredInSlices ? inOwnQuantum(scan) : scan;
    return new Execution(this, request, read, caller, settings, policy);
  }

  /** Prices a statement that neither scans nor writes rows. Null if it is too short to matter. */
  public @Nullable LongStatement prepareIfLong(
      RiakVersion version, int sqlBytes, Caller caller, QuerySettings settings) {
    if (sqlBytes < LongStatement.MIN_BYTES) {
      return null;
    }
    Policy policy = settings.policy(null, caller.address());
    return new LongStatement(
        dispatcher,
        version,
        sqlBytes,
        caller.ranked(policy.priority(), policy.threshold()),
        !settings.access(null, caller.address()).observing());
  }

  /**
   * Riak's cover context for a quantum of a DESC table ends on the next one's first millisecond,
   * which it reads only if the vnode happens to hold that too. Its rows belong to the next context.
   */
  private static Scan inOwnQuantum(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    boolean overlaps =
        quantum != null
            && range != null
            && quantum.descending()
            && range.fromMs() < range.toMs()
            && quantum.startMs(range.toMs()) == range.toMs();
    return range != null && overlaps
        ? scan.over(TimeRange.until(range.fromMs(), range.toMs()))
        : scan;
  }

  /**
   * Counts what the index lacks of a scan's rows, for an operator. Any thread may ask. It waits for
   * room, and fails with a {@link RefusedException} or a {@link RiakException}.
   *
   * @param maxWidthMs the longest range of one slice
   * @param goOn asked after each slice
   */
  public CompletableFuture<Void> count(
      Scan scan, Caller caller, long maxWidthMs, BooleanSupplier goOn) {
    Pace.Referee referee =
        new Pace.Referee() {
          @Override
          public void onStuck(Grant.@Nullable Denied denial) {
            throw new IllegalStateException("a patient count is never stuck");
          }

          @Override
          public Refusal uncuttable(Size part) {
            return Refusal.of(
                RefusalReason.TOO_LARGE,
                "a part that time cannot cut may be too large to count safely");
          }

          @Override
          public Refusal quarantined() {
            return Refusal.of(RefusalReason.SUSPECT, "a node was lost while it read these rows");
          }
        };
    Pace pace = new Pace(this, scan, caller, Duration.ZERO, referee);
    pace.bePatient();
    return completedFuture(scan)
        .thenComposeAsync(
            onLoop ->
                RowCounter.count(
                    this,
                    pace,
                    scan,
                    0,
                    maxWidthMs,
                    (slice, shown) -> completedFuture(goOn.getAsBoolean())),
            caller.loop());
  }

  /**
   * How many times too large a heap the scan would leave in each worker, by all of its estimate
   * that is no mere guess.
   */
  double heapExcess(Size size, long mostHeapBytes) {
    return size.rows().evident() <= 1
        ? 0
        : admission.heapExcess(size.price(), size.footprint(), mostHeapBytes)
            * size.rows().evidentShare();
  }

  /** How many times too many rows its bound allows. */
  double overrun(Size size, long roomBytes) {
    long emptyBytes = sizer.emptyPrice(size.scan(), size.sqlBytes()).bytes();
    return (double) (size.bound().bytes() - emptyBytes)
        / (double) Math.max(1, roomBytes - emptyBytes);
  }

  /**
   * Whether the bound fits this room, and a probe is not worth its time. A loose bound that fits
   * would still make other queries wait for memory that nobody uses.
   */
  boolean needsNoProbe(Size size, long roomBytes) {
    long boundBytes = size.bound().bytes();
    if (!ProbeRisk.isHarmless(size.scan())) {
      return boundBytes <= presumedRoomBytes(roomBytes);
    }
    return boundBytes <= roomBytes
        && (boundBytes
                <= Math.max(PROBES_BOUND_BYTES, roomBytes / BusySeriesProber.BOUNDS_IN_MEMORY * 2)
            || boundBytes / TIGHT_TIMES_PRICE <= size.price().bytes()
            || admission.isIdle());
  }

  /** A presumed bound is loose, so it leaves room for one on each of a node's other workers. */
  static long presumedRoomBytes(long roomBytes) {
    return Math.min(roomBytes, Math.max(PROBES_BOUND_BYTES, roomBytes / PRESUMED_SIDE_BY_SIDE));
  }

  /** On a node with little memory, rows of unknown width are read a part of the range at a time. */
  SliceRanges cautious(SliceRanges ranges, Scan scan, Caller caller) {
    long ceilingBytes = admission.ceilingBytes(scan.version(), caller.threshold());
    TimeRange range = scan.range();
    if (ceilingBytes < UNSEEN_WIDTH_BYTES
        && range != null
        && sizer.isWidthUnknown(scan)
        && admission.availableBytes().isPresent()) {
      long parts =
          Math.min(MAX_PARTS_FOR_WIDTH, 3 * UNSEEN_WIDTH_BYTES / Math.max(1, ceilingBytes));
      ranges.startingAt(range.clamped().widthMs() / parts + 1).stayNarrow();
    }
    return ranges;
  }
}
