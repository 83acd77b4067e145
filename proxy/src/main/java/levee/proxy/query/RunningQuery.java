package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.StatementForm;
import levee.proxy.config.HostPort;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.QueryProgress;
import levee.proxy.execute.Execution;
import levee.proxy.execute.QueryRequest;
import levee.proxy.execute.ResultSink;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT under way. It stands between the client and the execution, so that cancelling can part
 * them: the client gets an error at once, and to the execution it has hung up. The execution then
 * stops, unless identical queries still wait for it.
 */
public final class RunningQuery {
  private enum State {
    WAITING,
    RUNNING,
    SLICING,
    REPLYING
  }

  /** How a call to cancel ended. */
  public enum Cancellation {
    CANCELLED,
    SENT_WHOLE,
    REPLYING,
    NOT_FOUND
  }

  /** The query as the API gives it. What is not known is null. */
  public record View(
      String id,
      String client,
      String table,
      String sql,
      String formId,
      String state,
      @Nullable String node,
      @Nullable Long predictedRows,
      @Nullable Long predictedBytes,
      long ageMs,
      @Nullable Long slices,
      @Nullable Long rowsRead,
      @Nullable Double progress,
      boolean shared,
      boolean cancellable) {}

  private final QueryRequest request;
  private final StatementForm form;
  private final Scan scan;
  private final Caller caller;
  private final DetachableSink sink;
  private final long startNanos;
  private final CompletableFuture<Boolean> left = new CompletableFuture<>();
  private final CompletableFuture<Execution.Answer> answer = new CompletableFuture<>();
  private CompletableFuture<?> execution = answer;

  RunningQuery(
      QueryRequest request,
      StatementForm form,
      Scan scan,
      Caller caller,
      ResultSink sink,
      long startNanos) {
    this.request = request;
    this.form = form;
    this.scan = scan;
    this.caller = caller.leaving(left);
    this.sink = new DetachableSink(sink);
    this.startNanos = startNanos;
    var unused = caller.left().thenRun(() -> left.complete(true));
  }

  static Refusal cancelled() {
    return Refusal.of(RefusalReason.CANCELLED, "the operator cancelled this query.");
  }

  /** The request, the caller and the sink that the execution is to use. */
  QueryRequest request() {
    return new QueryRequest(request.query(), this::frame, request.json());
  }

  Caller caller() {
    return caller;
  }

  ResultSink sink() {
    return sink;
  }

  /** A door releases its client's bytes when the request ends. */
  private ByteBuf frame() {
    return answer.isDone() ? request.rebuiltIn(request.encoding()) : request.frame().get();
  }

  /** Starts the execution, and ends as it does unless it is cancelled first. */
  CompletableFuture<Execution.Answer> run(Supplier<CompletableFuture<Execution.Answer>> start) {
    execution =
        completedFuture(start)
            .thenCompose(Supplier::get)
            .handle(
                (done, failure) ->
                    failure == null
                        ? answer.complete(done)
                        : answer.completeExceptionally(failure));
    return answer;
  }

  /** Any thread may ask. */
  CompletableFuture<Cancellation> cancel() {
    return CompletableFuture.supplyAsync(this::cancelOnLoop, caller.loop());
  }

  private Cancellation cancelOnLoop() {
    if (answer.isDone()) {
      return Cancellation.NOT_FOUND;
    }
    State state = state();
    if (!isCancellable(state)) {
      return state == State.RUNNING ? Cancellation.SENT_WHOLE : Cancellation.REPLYING;
    }
    caller.connections().keepOpenUntil(execution);
    // First, since an execution that finds its client gone fails, which would end the connection.
    answer.completeExceptionally(new RefusedException(cancelled()));
    sink.detach();
    left.complete(true);
    return Cancellation.CANCELLED;
  }

  private static boolean isCancellable(State state) {
    return state == State.WAITING || state == State.SLICING;
  }

  private State state() {
    if (sink.isWritten()) {
      return State.REPLYING;
    }
    return switch (caller.progress().ofExecution().stage()) {
      case WAITING -> State.WAITING;
      case SENT_WHOLE -> State.RUNNING;
      case SLICING -> State.SLICING;
    };
  }

  /** Any thread may ask. */
  View view(String id, long nowNanos) {
    QueryProgress progress = caller.progress().ofExecution();
    State state = state();
    Size size = progress.size();
    HostPort node = progress.node();
    QueryProgress.Slices slices = progress.slices();
    boolean sliced = progress.stage() == QueryProgress.Stage.SLICING;
    TimeRange range = scan.range();
    return new View(
        id,
        caller.address().getHostAddress(),
        scan.schema().name(),
        Origin.shortened(request.query().sql()),
        form.id(),
        state.name().toLowerCase(Locale.ROOT),
        node == null ? null : node.toString(),
        size == null || size.rows().isGuess() ? null : size.rows().estimate(),
        size == null ? null : size.price().bytes(),
        TimeUnit.NANOSECONDS.toMillis(Math.max(0, nowNanos - startNanos)),
        sliced ? slices.count() : null,
        sliced ? slices.rows() : null,
        sliced && range != null
            ? Math.min(1, (double) slices.widthMs() / (double) range.clamped().widthMs())
            : null,
        !progress.equals(caller.progress()),
        isCancellable(state));
  }
}
