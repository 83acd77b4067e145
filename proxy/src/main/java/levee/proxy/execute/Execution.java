package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Claim;
import levee.model.ledger.Reason;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.dispatch.QueryProgress;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QueryPlanner;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.ProbeRisk;
import org.jspecify.annotations.Nullable;

/**
 * One SELECT, from its scan to the last byte of its answer, on its caller's event loop.
 *
 * <pre>
 *   size -> plan -> bound the whole -> send it ----------> answer
 *            ^  \        | no bound fits
 *            |   \       v
 *            |    '--> slices, planned again after each -> answer
 *            |
 *            '-- the ledger has no room, Riak's own limit rejects it, or the connection broke
 * </pre>
 *
 * <p>Its futures fail with a {@link RefusedException} if the client is to get an error, and with
 * anything else if its connection must end.
 */
public final class Execution {
  /** Transcoding holds the reply back until it is whole, so it must save the node this much. */
  private static final long MIN_SAVING_BYTES = 4_000_000;

  /** On a guess, a protobuf query goes as it is only if it cannot cost more than this. */
  private static final long MAX_GUESSED_PROTOBUF_BYTES = 100_000_000;

  /**
   * A query whose result, or Riak's own error, has gone to its recipients.
   *
   * @param plan the one that was carried out in the end
   * @param sentNanos when its wait was over
   */
  public record Answer(Plan plan, ReplySummary summary, long sentNanos) {}

  private final QueryExecutor shared;
  private final QueryRequest request;
  private final Scan scan;
  private final Assessment assessment;
  private Caller caller;
  private @Nullable Retries retries;

  Execution(
      QueryExecutor shared,
      QueryRequest request,
      Scan scan,
      Caller caller,
      QuerySettings settings,
      Policy policy) {
    this.shared = shared;
    this.request = request;
    this.scan = scan;
    this.assessment = new Assessment(shared, request, scan, caller, settings, policy);
    this.caller = assessment.caller();
  }

  /** For planning the query without running it. */
  public Assessment assessment() {
    return assessment;
  }

  /** The encoding in which the node would be asked, if a probe bore the plan's estimate out. */
  public Encoding upstream(Plan plan) {
    Size size = assessment.size(assessment.cheapest(), shared.sizer.expectedProbeTime(plan.size()));
    return plan instanceof Plan.Sliced ? Encoding.TTB : inBestEncoding(size).upstream();
  }

  CompletableFuture<Answer> run(Recipients to) {
    return run(assessment.plan(), to);
  }

  /**
   * For observe mode: relays the query as it is, whatever it costs, and charges it. One whose
   * select list or OFFSET could crash a node is answered from slices even so.
   */
  public CompletableFuture<Answer> runUnchecked(ResultSink sink) {
    Recipient to = Recipient.of(request, scan, caller, sink);
    if (NodeCrashes.ofShape(scan).isEmpty()) {
      return runUnchecked(to);
    }
    Policy lenient = assessment.policy().refusingNothing();
    return new Execution(shared, request, scan, caller, assessment.planner().settings(), lenient)
        .run(to);
  }

  private CompletableFuture<Answer> runUnchecked(Recipients to) {
    return retries()
        .firstNode()
        .thenCompose(
            node -> sendWhole(assessment.size(request.safeEncoding(scan), null), to, false));
  }

  /** Carries out a given plan, for one client. */
  public CompletableFuture<Answer> run(Plan plan, ResultSink sink) {
    return run(plan, Recipient.of(request, scan, caller, sink));
  }

  private CompletableFuture<Answer> run(Plan plan, Recipients to) {
    if (plan instanceof Plan.Refuse refuse) {
      return failedFuture(new RefusedException(refuse.refusal()));
    }
    if (!to.isOpen()) {
      return failedFuture(new CancellationException());
    }
    caller.progress().onStage(QueryProgress.Stage.WAITING);
    if (plan instanceof Plan.Whole && isBounded(plan.size())) {
      return sendWhole(inBestEncoding(plan.size()), to, true);
    }
    SlicedExecution slices = new SlicedExecution(shared, assessment, plan, caller);
    return slices
        .findFirst()
        .thenCompose(
            first -> {
              if (!to.isOpen()) {
                throw new CancellationException();
              }
              caller = slices.caller();
              return slices.isWhole(first)
                  ? sendProbed(first.probeTime(), to)
                  : slices.run(first, to);
            })
        .whenComplete((answer, failure) -> slices.close());
  }

  private CompletableFuture<Answer> sendProbed(@Nullable Duration probeTime, Recipients to) {
    Size size = assessment.size(assessment.cheapest(), probeTime);
    CompletableFuture<Answer> answer = sendWhole(inBestEncoding(size), to, true);
    if (probeTime != null && !size.heavy() && ProbeRisk.isHarmless(scan)) {
      shared.busySeries.onProbed(scan, caller);
    }
    return answer;
  }

  private boolean isBounded(Size size) {
    return size.rows().atMost() <= assessment.policy().maxRows()
        && !SlicedExecution.isReadForItsCount(size)
        && shared.needsNoProbe(size, boundRoomBytes(size))
        && shared.heapExcess(size, Long.MAX_VALUE) <= 1
        && size.price().bytes()
            <= shared.admission.ceilingBytes(scan.version(), caller.threshold());
  }

  private boolean boundFits(Size size) {
    return size.bound().bytes() <= boundRoomBytes(size);
  }

  private long boundRoomBytes(Size size) {
    return shared.admission.boundRoomBytes(
        scan.version(), size.bound(), size.heavy(), caller.threshold());
  }

  /** Protobuf costs a node several times what TTB does, but a small query goes as it is. */
  private Size inBestEncoding(Size size) {
    if (request.safeEncoding(scan) == Encoding.TTB) {
      return size;
    }
    Size plain =
        size.upstream() == Encoding.PROTOBUF
            ? size
            : assessment.size(Encoding.PROTOBUF, size.probeTime());
    Size cheap =
        size.upstream() == Encoding.TTB ? size : assessment.size(Encoding.TTB, size.probeTime());
    boolean small =
        plain.rows().basis() == Size.Basis.COUNTED
            ? plain.price().bytes() - cheap.price().bytes() < MIN_SAVING_BYTES
            : !plain.heavy()
                && (plain.bound().bytes() <= MAX_GUESSED_PROTOBUF_BYTES
                    || shared.sizer.hasStandingBound(scan));
    return boundFits(plain) && (small || !assessment.policy().transcode()) ? plain : cheap;
  }

  private CompletableFuture<Answer> sendWhole(Size size, Recipients to, boolean checked) {
    WholeQuery reply = new WholeQuery(shared, assessment, request, size, to);
    PricedQuery query =
        new PricedQuery(
            reply::frame,
            scan,
            size.price(),
            checked ? size.bound() : size.price(),
            size.probeTime() == null ? Claim.Turn.BY_PRICE : Claim.Turn.PROBED,
            size.footprint(),
            reply::usage);
    return (checked
            ? shared.dispatcher.send(query, caller, reply)
            : shared.dispatcher.sendUnchecked(query, onHealthyNode(), reply))
        .thenCompose(dispatch -> onDispatched(dispatch, size, reply, to, checked))
        .whenComplete((answer, failure) -> reply.discard());
  }

  private Caller onHealthyNode() {
    return caller.preferredNode() != Claim.ANY_NODE
        ? caller
        : caller.preferring(
            Math.max(0, caller.connections().nodeOf(scan.version(), Topology.NONE)));
  }

  private CompletableFuture<Answer> onDispatched(
      Dispatch dispatch, Size size, PendingReply reply, Recipients to, boolean checked) {
    QueryPlanner planner = assessment.planner();
    if (dispatch instanceof Dispatch.Replied replied) {
      ReplySummary summary = replied.summary();
      Plan sliced = checked && isRiaksLimit(summary) ? planner.afterRiaksLimit(size) : null;
      return sliced != null
          ? run(sliced, to)
          : reply
              .finish(summary)
              .thenApply(sent -> new Answer(new Plan.Whole(size), summary, replied.sentNanos()));
    }
    if (dispatch instanceof Dispatch.Lost lost) {
      reply.reset(lost.failure());
      return retries()
          .nextNode(lost)
          .thenCompose(
              node -> {
                // The time at a node was no wait.
                caller = caller.preferring(node).until(caller.deadlineNanos() + lost.tookNanos());
                return checked ? run(to) : runUnchecked(to);
              });
    }
    if (!(dispatch instanceof Dispatch.Denied denied)) {
      return failedFuture(new RefusedException(planner.quarantined(size)));
    }
    // The room for its bound has gone to others meanwhile, and a new probe may find a tighter one.
    boolean again =
        denied.denial().reason() == Reason.LOOSE_BOUND
            && shared.clock.getAsLong() - caller.deadlineNanos() < 0;
    return again
        ? completedFuture(to).thenComposeAsync(this::run, caller.loop())
        : run(planner.afterDenial(size, denied.denial()), to);
  }

  private static boolean isRiaksLimit(ReplySummary summary) {
    int code = summary.error() == null ? 0 : summary.error().code();
    return code == RiakError.RESULT_TOO_BIG || code == RiakError.TOO_MANY_QUANTA;
  }

  private Retries retries() {
    if (retries == null) {
      retries = shared.forwarder.retries(caller.connections(), scan.version(), Resend.SAFE);
    }
    return retries;
  }
}
