package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.plan.Capacity;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QueryPlanner;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/**
 * One SELECT, from its scan to the last byte of its answer, on its caller's event loop.
 *
 * <pre>
 *   size -> plan -> whole ---> answer
 *    ^       ^  \--> sliced --> answer
 *    |       |   \-> refused
 *    |       +-- the ledger has no room, or Riak's own limit rejects it
 *    +---------- the connection broke
 * </pre>
 *
 * <p>Its futures fail with a {@link RefusedException} if the client is to get an error, and with
 * anything else if its connection must end.
 */
public final class Execution {
  /**
   * A query whose result, or Riak's own error, has gone to the sink.
   *
   * @param plan the one that was carried out in the end
   * @param sentNanos when its wait was over
   */
  public record Answer(Plan plan, ReplySummary summary, long sentNanos) {}

  private final QueryExecutor shared;
  private final QueryRequest request;
  private final Scan scan;
  private final Policy policy;
  private final QueryPlanner planner;
  private Caller caller;
  private @Nullable Retries retries;

  Execution(
      QueryExecutor shared,
      QueryRequest request,
      Scan scan,
      Caller caller,
      QuerySettings settings) {
    this.shared = shared;
    this.request = request;
    this.scan = scan;
    this.policy = settings.policy(scan.schema().name(), caller.address());
    this.caller = caller.ranked(policy.priority(), policy.threshold());
    this.planner =
        new QueryPlanner(
            scan, request.query().cover() != null, policy, settings, shared.slicing, new Ledger());
  }

  public CompletableFuture<Answer> run(ResultSink sink) {
    return plan(false).thenCompose(plan -> run(plan, sink));
  }

  /**
   * The plan that {@link #run} would end up with if it had no time to wait. Reserves nothing.
   *
   * @param closely whether to count even where the plan does not depend on it
   */
  public CompletableFuture<Plan> preview(boolean closely) {
    return plan(closely)
        .thenApply(
            plan -> {
              Grant.Denied denial =
                  plan instanceof Plan.Whole ? planner.capacity().obstacle(plan.size()) : null;
              return denial == null ? plan : planner.afterDenial(plan.size(), denial);
            });
  }

  /** For observe mode: relays the query as it is, whatever it costs, and charges it. */
  public CompletableFuture<Answer> runUnchecked(ResultSink sink) {
    return retries().firstNode().thenCompose(unused -> sendWhole(wholeAsSent(), sink, false));
  }

  public OptionalLong availableBytes() {
    return shared.admission.availableBytes();
  }

  private Plan.Whole wholeAsSent() {
    return new Plan.Whole(shared.sizer.guess(scan, request.encoding()));
  }

  private CompletableFuture<Plan> plan(boolean closely) {
    return (planner.dependsOnSize()
            ? shared.sizer.size(scan, request.encoding(), policy, caller, closely)
            : completedFuture(shared.sizer.guess(scan, request.encoding())))
        .thenApply(planner::plan);
  }

  /** Carries out a given plan. */
  public CompletableFuture<Answer> run(Plan plan, ResultSink sink) {
    if (plan instanceof Plan.Refuse refuse) {
      return failedFuture(new RefusedException(refuse.refusal()));
    }
    if (!sink.isOpen()) {
      return failedFuture(new CancellationException());
    }
    if (plan instanceof Plan.Whole whole) {
      return sendWhole(whole, sink, true);
    }
    long startNanos = shared.clock.getAsLong();
    return new SlicedExecution(
            shared, scan, request.encoding(), caller, planner.quarantined(plan.size()))
        .run()
        .thenCompose(reply -> reply.sendTo(sink, caller.loop()))
        .thenApply(summary -> new Answer(plan, summary, startNanos));
  }

  private CompletableFuture<Answer> sendWhole(Plan.Whole plan, ResultSink sink, boolean checked) {
    Size size = plan.size();
    PricedQuery query =
        new PricedQuery(
            request.frameIn(size.upstream()),
            scan,
            size.price(),
            PricedQuery.footprintOf(scan, false),
            reply -> shared.feedback.onReply(scan, size.prediction(), size.upstream(), reply));
    PendingReply reply =
        size.upstream() == request.encoding()
            ? new ReplyRelay(sink, ReplyRelay.Hold.SMALL)
            : new TranscodedReply(shared.spool, request.encoding(), sink, caller.loop());
    return (checked
            ? shared.dispatcher.send(query, caller, reply)
            : shared.dispatcher.sendUnchecked(query, onHealthyNode(), reply))
        .thenCompose(dispatch -> onDispatched(dispatch, plan, reply, sink, checked))
        .whenComplete((answer, failure) -> reply.discard());
  }

  private Caller onHealthyNode() {
    return caller.preferredNode() != Claim.ANY_NODE
        ? caller
        : caller.preferring(Math.max(0, caller.connections().home(Topology.NONE)));
  }

  private CompletableFuture<Answer> onDispatched(
      Dispatch dispatch, Plan.Whole plan, PendingReply reply, ResultSink sink, boolean checked) {
    if (dispatch instanceof Dispatch.Replied replied) {
      Plan sliced =
          checked && isRiaksLimit(replied.summary()) ? planner.afterRiaksLimit(plan.size()) : null;
      return sliced != null
          ? run(sliced, sink)
          : reply
              .finish()
              .thenApply(sent -> new Answer(plan, replied.summary(), replied.sentNanos()));
    }
    if (dispatch instanceof Dispatch.Lost lost) {
      reply.reset(lost.failure());
      return retries()
          .nextNode(lost)
          .thenCompose(
              node -> {
                // The time at a node was no wait.
                caller = caller.preferring(node).until(caller.deadlineNanos() + lost.tookNanos());
                return checked ? run(sink) : runUnchecked(sink);
              });
    }
    return dispatch instanceof Dispatch.Denied denied
        ? run(planner.afterDenial(plan.size(), denied.denial()), sink)
        : failedFuture(new RefusedException(planner.quarantined(plan.size())));
  }

  private static boolean isRiaksLimit(ReplySummary summary) {
    int code = summary.error() == null ? 0 : summary.error().code();
    return code == RiakError.RESULT_TOO_BIG || code == RiakError.TOO_MANY_QUANTA;
  }

  private Retries retries() {
    if (retries == null) {
      retries = shared.forwarder.retries(caller.connections(), Resend.SAFE);
    }
    return retries;
  }

  private final class Ledger implements Capacity {
    @Override
    public OptionalLong availableBytes() {
      return shared.admission.availableBytes();
    }

    @Override
    public Grant.@Nullable Denied obstacle(Size size) {
      return shared.dispatcher.obstacle(size.price(), caller);
    }

    @Override
    public @Nullable TimeRange fittingRange(Size size) {
      return shared.sizer.fittingRange(scan, size.upstream(), policy.threshold());
    }
  }
}
