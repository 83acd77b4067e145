package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Grant;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Failures;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.QueryProgress;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Policy;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.ProbeRisk;
import levee.proxy.size.RowTotals;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link Execution} that looks for a bound, and answers in slices if the whole has
 * none that fits. It plans again after each slice, since each shows more of the query's size.
 */
final class SlicedExecution {
  /**
   * A query that may stop early reads at least this many rows at a time, and twice those it wants.
   */
  private static final long MIN_AIMED_ROWS = 256;

  /** With nothing known of its rows, it begins with one of this many parts of a quantum. */
  private static final int FIRST_PARTS_IF_UNSEEN = 8;

  /** Such a query is no small one any more once it has read this many. */
  private static final long HEAVY_ROWS = 8192;

  private static final long PLACE_POLL_NANOS = Duration.ofMillis(20).toNanos();

  private final QueryExecutor shared;
  private final Assessment assessment;
  private final Scan scan;
  private final @Nullable SlicePlan slices;
  private final Pace pace;
  private final SliceFinder finder;
  private final long startNanos;
  private Plan plan;
  private boolean hasPlace;
  private @Nullable SliceReader reader;
  private long quantaRead;

  SlicedExecution(QueryExecutor shared, Assessment assessment, Plan plan, Caller caller) {
    this.shared = shared;
    this.assessment = assessment;
    this.plan = plan;
    this.scan = plan.size().scan();
    this.startNanos = shared.clock.getAsLong();
    this.slices =
        assessment.planner().obstacleToMerging().isEmpty()
            ? new SlicePlan(scan, shared.wall.millis())
            : null;
    this.pace =
        new Pace(
            shared,
            scan,
            caller,
            assessment.policy().maxWait(),
            assessment.new RefusingReferee() {
              @Override
              public void onStuck(Grant.@Nullable Denied denial) {
                follow(planWhenStuck(denial));
              }
            });
    this.finder = newFinder();
  }

  private SliceFinder newFinder() {
    if (slices == null) {
      return new SliceFinder(shared, pace, scan, assessment.sqlBytes(), SliceRanges.uncut())
          .preferringWhole();
    }
    SliceRanges ranges =
        shared.cautious(
            SliceRanges.of(slices.slice(), slices.latestFirst()), slices.slice(), pace.caller());
    SliceFinder made = new SliceFinder(shared, pace, slices.slice(), assessment.sqlBytes(), ranges);
    if (SlicePlan.mayStopEarly(scan)) {
      long quantumMs = Objects.requireNonNull(scan.schema().quantum()).widthMs();
      long firstMs = Math.min(quantumMs, Objects.requireNonNull(scan.range()).clamped().widthMs());
      ranges.startingAt(
          plan.size().rows().basis() == Size.Basis.COUNTED
              ? firstMs
              : firstMs / FIRST_PARTS_IF_UNSEEN);
      return made.aimingAt(aimedRows());
    }
    return plan instanceof Plan.Whole ? made.preferringWhole() : made;
  }

  /** Where few rows pass a filter, each slice is as large as all before it. */
  private long aimedRows() {
    long wanted = Math.min(SlicePlan.rowsWanted(scan.shape()), Long.MAX_VALUE / 2);
    return Math.max(Math.max(MIN_AIMED_ROWS, 2 * wanted), rowsFetched());
  }

  private long rowsFetched() {
    return reader == null ? 0 : reader.rowsFetched();
  }

  /** The caller, with the deadline that its probes have earned it. */
  Caller caller() {
    return pace.caller();
  }

  /** Completes with the first part that is safe to ask for, which may be all of the range. */
  CompletableFuture<Size> findFirst() {
    if (slices == null
        && (assessment.policy().maxRows() != Policy.NO_CAP || !ProbeRisk.isHarmless(scan))) {
      return countWhole();
    }
    CompletableFuture<Size> first = followWhenPlaced(plan).thenCompose(followed -> finder.next());
    return slices != null || scan.range() == null
        ? first
        : first.exceptionallyCompose(
            failure -> isUnbounded(failure) ? countWhole() : failedFuture(failure));
  }

  private static boolean isUnbounded(Throwable failure) {
    return Failures.unwrap(failure) instanceof RefusedException refused
        && (refused.refusal().reason() == RefusalReason.TOO_LARGE
            || refused.refusal().reason() == RefusalReason.COUNTING);
  }

  /** What slices cannot answer they can still count, and the count then bounds the whole. */
  private CompletableFuture<Size> countWhole() {
    return assessment
        .countAfresh()
        .thenApply(
            counted -> {
              follow(counted);
              return counted.size();
            });
  }

  /** Whether the client's own statement can go in place of this first part. */
  boolean isWhole(Size first) {
    return slices == null
        || (plan instanceof Plan.Whole
            && finder.ranges().isLast()
            && !isReadForItsCount(plan.size())
            && first.rows().atMost() <= assessment.policy().maxRows());
  }

  /** Counts stand in for risky probes, and only a slice of an aggregate gives one. */
  static boolean isReadForItsCount(Size size) {
    return !ProbeRisk.isHarmless(size.scan())
        && size.scan().shape().kind() != Shape.Kind.ROWS
        && size.rows().basis() != Size.Basis.COUNTED;
  }

  CompletableFuture<Execution.Answer> run(Size first, Recipients recipients) {
    SlicePlan merging = Objects.requireNonNull(slices);
    caller().progress().onStage(QueryProgress.Stage.SLICING);
    EventLoop loop = pace.caller().loop();
    var builder =
        new ResultBuilder(
            shared.spool, recipients, out -> merging.merger(out, shared.slicing.mergeBytes()));
    ResultFeed feed = new ResultFeed(shared.spool, builder, loop);
    reader = new SliceReader(shared, pace, scan, finder, feed, this::onSlice);
    return (SlicePlan.mayStopEarly(scan) ? reader : reader.sideBySide())
        .run(first)
        .thenCompose(read -> feed.finish())
        .whenComplete(
            (reply, failure) -> {
              close();
              feed.discard();
            })
        .thenCompose(recipients::deliver)
        .thenApply(summary -> new Execution.Answer(plan, summary, startNanos));
  }

  /** Gives up its place among the oversized queries. It may be called again. */
  void close() {
    if (hasPlace) {
      hasPlace = false;
      shared.slicedPlaces.release();
    }
  }

  private CompletableFuture<Boolean> onSlice(Scan slice, RowTotals shown) {
    caller().progress().onSlice(slice.range(), shown.rows());
    if (SlicePlan.mayStopEarly(scan)) {
      finder.aimingAt(aimedRows());
    }
    // Slices that meet inside a quantum both touch it.
    quantaRead += slice.quanta() - 1;
    return assessment
        .replan(pace, slice, shown, false)
        .thenCompose(
            next -> {
              boolean endless =
                  !hasPlace
                      && !finder.ranges().done()
                      && assessment.planner().spansTooMany(quantaRead);
              return followWhenPlaced(
                      endless ? assessment.planner().afterTooManyQuanta(next.size()) : next)
                  .thenApply(followed -> true);
            });
  }

  /** An oversized query waits for its place as it would for memory. */
  private CompletableFuture<Void> followWhenPlaced(Plan next) {
    return Turns.repeat(
        pace.caller().loop(),
        () -> {
          if (isOversized(next) && !tryTakePlace() && pace.mayWait()) {
            return completedFuture(PLACE_POLL_NANOS);
          }
          follow(next);
          return completedFuture(Turns.DONE);
        });
  }

  private static boolean isOversized(Plan plan) {
    return plan instanceof Plan.Sliced sliced
        && sliced.cause().reason() != RefusalReason.STALLS_NODE
        && sliced.cause().reason() != RefusalReason.HARMFUL;
  }

  private void follow(Plan next) {
    if (next instanceof Plan.Refuse refuse) {
      throw new RefusedException(refuse.refusal());
    }
    if (SlicePlan.mayStopEarly(scan) ? rowsFetched() > HEAVY_ROWS : isHeavy(next.size())) {
      pace.beHeavy();
    }
    if (isOversized(next)) {
      takePlace();
      plan = next;
    } else if (plan instanceof Plan.Whole) {
      plan = next;
    }
  }

  private boolean isHeavy(Size size) {
    return (slices != null && (scan.shape().buffered() || scan.isFilteredByLevee()))
        ? shared.sizer.size(slices.slice(), size.sqlBytes(), Encoding.TTB).heavy()
        : size.heavy();
  }

  private boolean tryTakePlace() {
    hasPlace = hasPlace || shared.slicedPlaces.tryAcquire();
    return hasPlace;
  }

  private void takePlace() {
    if (!tryTakePlace()) {
      String text = "the query needs slicing, and slicing.max_queries are running. Retry in 5 s.";
      throw new RefusedException(RefusalReason.SLICING_BUSY, text);
    }
    pace.bePatient();
  }
}
