package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakException;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Capacity;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QueryPlanner;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.Probe;
import levee.proxy.size.ProbeRisk;
import levee.proxy.size.RowTotals;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one query's size as it grows, and the plan that follows. For its caller's loop.
 */
public final class Assessment implements Capacity {
  /**
   * A probe shows that counts are out of date if it suggests twice their rows, and this many more.
   */
  private static final long DOUBTFUL_ROWS = 4096;

  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(2);

  /** Wider ranges are not probed whole, since Riak's stock limit is 5,000 quanta. */
  private static final long MAX_PROBED_QUANTA = 4000;

  private final QueryExecutor shared;
  private final Scan scan;
  private final int sqlBytes;
  private final Encoding cheapest;
  private final Policy policy;
  private final Caller caller;
  private final QueryPlanner planner;
  private RowTotals shown = RowTotals.NONE;
  private boolean sampled;
  private boolean justCounted;

  Assessment(
      QueryExecutor shared,
      QueryRequest request,
      Scan scan,
      Caller caller,
      QuerySettings settings,
      Policy policy) {
    this.shared = shared;
    this.scan = scan;
    this.sqlBytes = sentSql(request, scan).size();
    this.policy = policy;
    this.cheapest = policy.transcode() ? Encoding.TTB : request.safeEncoding(scan);
    this.caller =
        caller.ranked(policy.priority(), policy.threshold()).stallingAtMost(policy.maxStall());
    this.planner =
        new QueryPlanner(
            scan, request.query().cover() != null, policy, settings, shared.slicing, this);
  }

  /** A filter that the node does not get costs it nothing, however long. */
  private static ByteString sentSql(QueryRequest request, Scan scan) {
    if (!scan.isFilteredByLevee()) {
      return request.query().sql();
    }
    Scan slice = new SlicePlan(scan).slice();
    return SqlWriter.select(slice, slice.range());
  }

  Policy policy() {
    return policy;
  }

  Caller caller() {
    return caller;
  }

  QueryPlanner planner() {
    return planner;
  }

  int sqlBytes() {
    return sqlBytes;
  }

  /** The encoding in which the query is judged. */
  Encoding cheapest() {
    return cheapest;
  }

  Size size(Encoding upstream, @Nullable Duration probeTime) {
    Size size = shared.sizer.size(scan, sqlBytes, upstream, probeTime, shown);
    return justCounted && size.rows().basis() == Size.Basis.COUNTED
        ? size.boundedByItsEstimate()
        : shared.presumed.of(size, scan, false).orElse(size);
  }

  Plan plan() {
    Size size = size(cheapest, null);
    caller.progress().onSized(size);
    return planner.plan(size);
  }

  /** The plan that the query would end up with now if it had no time to wait. Sends nothing. */
  public Plan preview() {
    Plan plan = plan();
    // What only a guess or an extrapolation makes too large would be read in slices, and so sized.
    Grant.Denied denial = plan instanceof Plan.Whole ? obstacle(plan.size().price()) : null;
    return denial == null || (!denial.reason().temporary() && plan.size().heavy())
        ? plan
        : planner.afterDenial(plan.size(), denial);
  }

  /**
   * Takes a slice that has been read, samples the range if it looks too large, and plans again.
   *
   * @param closely whether to take every sample, for the sake of the estimate
   */
  CompletableFuture<Plan> replan(Pace pace, Scan slice, RowTotals inSlice, boolean closely) {
    shown = shown.plus(inSlice);
    Plan plan = plan();
    TimeRange range = slice.range();
    boolean open = closely || !(plan instanceof Plan.Refuse);
    if (sampled
        || !open
        || range == null
        || inSlice.rows() < 2
        || !planner.isWorthSampling(plan.size())) {
      return completedFuture(plan);
    }
    sampled = true;
    pace.beHeavy();
    return new RangeSampler(
            shared, pace, scan, sqlBytes, (double) inSlice.rows() / (double) range.widthMs())
        .run(
            least ->
                !closely
                    && planner.plan(shared.sizer.size(scan, sqlBytes, cheapest, null, least))
                        instanceof Plan.Refuse)
        .thenApply(
            least -> {
              shared.sizer.onSampled(scan, least);
              return plan();
            });
  }

  /** Counts the rows first, until the caller's deadline or until they are found to be too many. */
  public CompletableFuture<Plan> explain() {
    Plan first = plan();
    if (first instanceof Plan.Refuse || planner.spansTooMany(scan.quanta())) {
      return withSuggestion(first);
    }
    return doubtCounts(first.size())
        .thenCompose(doubted -> count(true))
        .handle(
            (counted, failure) -> {
              if (failure == null) {
                return preview();
              }
              Throwable cause = Failures.unwrap(failure);
              if (cause instanceof RiakException) {
                return new Plan.Refuse(
                    plan().size(),
                    Refusal.of(
                        RefusalReason.COUNT_FAILED,
                        "the range cannot be counted: " + Failures.describe(cause)));
              }
              if (cause instanceof RefusedException refused) {
                return new Plan.Refuse(plan().size(), refused.refusal());
              }
              throw new CompletionException(cause);
            });
  }

  /** One count of a long range shows no part of it to fit, so its start is counted apart. */
  private CompletableFuture<Plan> withSuggestion(Plan plan) {
    TimeRange range = scan.range();
    boolean tooLarge =
        plan instanceof Plan.Refuse refuse && refuse.refusal().reason() == RefusalReason.TOO_LARGE;
    if (!tooLarge || range == null || fittingRange(plan.size()) != null) {
      return completedFuture(plan);
    }
    double share = (double) ceilingBytes() / 2 / (double) plan.size().price().bytes();
    Scan start = scan.over(range.clamped().part(false, share * (double) range.clamped().widthMs()));
    Pace pace = new Pace(shared, scan, caller, Duration.ZERO, new RefusingReferee());
    return RowCounter.count(
            shared,
            pace,
            start,
            sqlBytes,
            Long.MAX_VALUE,
            (slice, inSlice) -> completedFuture(hasTimeLeft()))
        .handle((counted, failure) -> plan());
  }

  /** A count that this query has made is as recent as a probe, and so bounds it too. */
  CompletableFuture<Plan> countAfresh() {
    shared.sizer.expire(scan);
    return count(false)
        .thenApply(
            counted -> {
              justCounted = true;
              Plan plan = plan();
              return plan instanceof Plan.Whole && plan.size().rows().basis() != Size.Basis.COUNTED
                  ? planner.afterSlowProbes(plan.size())
                  : plan;
            });
  }

  /** Reads what the index lacks. It stops early once the plan is no longer to send the whole. */
  private CompletableFuture<Void> count(boolean closely) {
    Pace pace = new Pace(shared, scan, caller, Duration.ZERO, new RefusingReferee());

    return RowCounter.count(
        shared,
        pace,
        scan,
        sqlBytes,
        Long.MAX_VALUE,
        (slice, inSlice) ->
            replan(pace, slice, inSlice, closely)
                .thenApply(
                    plan -> {
                      if (plan.size().heavy()) {
                        pace.beHeavy();
                      }
                      boolean open =
                          !(plan instanceof Plan.Refuse)
                              && plan.size().floor().bytes() <= ceilingBytes();
                      return open && (!closely || hasTimeLeft());
                    }));
  }

  private boolean hasTimeLeft() {
    return shared.clock.getAsLong() - caller.deadlineNanos() < 0;
  }

  /** Rows may have been loaded around Levee since they were counted. */
  private CompletableFuture<?> doubtCounts(Size size) {
    if (size.rows().basis() != Size.Basis.COUNTED || size.bound().bytes() <= ceilingBytes()) {
      return completedFuture(null);
    }
    return probedRows()
        .thenAccept(
            rows -> {
              if (rows > 2 * size.rows().recorded() + DOUBTFUL_ROWS) {
                shared.sizer.expire(scan);
              }
            });
  }

  /**
   * For observe mode: the plan that the query would have had. Its own reply has counted its rows,
   * and where it has not, a probe shows roughly how many there are.
   */
  public CompletableFuture<Plan> inHindsight() {
    Plan plan = plan();
    if (plan.size().rows().basis() == Size.Basis.COUNTED
        || !(plan instanceof Plan.Whole)
        || plan.size().bound().bytes() <= ceilingBytes()
        || scan.filtered()) {
      return completedFuture(plan);
    }
    return probedRows()
        .thenApply(
            rows -> {
              shown = new RowTotals(rows, 0, 0);
              return plan();
            });
  }

  /** The rows that a probe of the whole range suggests; 0 if none can be had. */
  private CompletableFuture<Long> probedRows() {
    Scan rows = SlicePlan.allRowsOf(scan);
    if (rows.quanta() > MAX_PROBED_QUANTA || !ProbeRisk.isHarmless(scan)) {
      return completedFuture(0L);
    }
    Caller asking =
        Caller.service(shared.account, caller.address())
            .ranked(caller.priority(), caller.threshold())
            .until(shared.clock.getAsLong() + PROBE_TIMEOUT.toNanos());
    return caller
        .resume(
            completedFuture(rows)
                .thenComposeAsync(
                    onLoop ->
                        shared.prober.probe(rows, asking, Claim.Turn.BY_PRICE, 0, PROBE_TIMEOUT),
                    asking.loop()))
        .handle(
            (probe, failure) -> {
              Duration time =
                  probe instanceof Probe.Timed timed
                      ? timed.time()
                      : probe instanceof Probe.Overdue overdue ? overdue.time() : Duration.ZERO;
              return shared.sizer.likelyRows(rows, time);
            });
  }

  @Override
  public long ceilingBytes() {
    return shared.admission.ceilingBytes(scan.version(), policy.threshold());
  }

  @Override
  public OptionalLong availableBytes() {
    return shared.admission.availableBytes();
  }

  @Override
  public Grant.@Nullable Denied obstacle(Price price) {
    return shared.dispatcher.obstacle(scan.version(), price, caller);
  }

  @Override
  public @Nullable TimeRange fittingRange(Size size) {
    // Headroom moves between a refusal and the next try, so the advice leaves some spare.
    return shared.sizer.fittingRange(size, ceilingBytes() / 10 * 7);
  }

  /** Refuses a query that is stuck, whatever its policy. */
  class RefusingReferee implements Pace.Referee {
    @Override
    public void onStuck(Grant.@Nullable Denied denial) {
      Plan plan = planWhenStuck(denial);
      throw new RefusedException(
          plan instanceof Plan.Refuse refuse ? refuse.refusal() : ((Plan.Sliced) plan).cause());
    }

    final Plan planWhenStuck(Grant.@Nullable Denied denial) {
      Size size = size(cheapest, null);
      return denial == null ? planner.afterSlowProbes(size) : planner.afterDenial(size, denial);
    }

    @Override
    public Refusal uncuttable(Size part) {
      return planner.uncuttable(part);
    }

    @Override
    public Refusal quarantined() {
      return planner.quarantined(size(cheapest, null));
    }
  }
}
