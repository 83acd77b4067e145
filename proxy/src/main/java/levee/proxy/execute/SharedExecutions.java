package levee.proxy.execute;

import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Cover;
import levee.proxy.cluster.RiakUser;
import levee.proxy.dispatch.Caller;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QuerySettings;
import org.jspecify.annotations.Nullable;

/**
 * Runs identical queries that wait together once. It knows only the executions that can still be
 * joined, so it is no cache. Thread-safe.
 */
public final class SharedExecutions {
  /** The policy is part of it, so that nobody gains another's limits or priority. */
  record Key(
      RiakVersion version,
      ByteString sql,
      @Nullable ByteString cover,
      @Nullable RiakUser user,
      Policy policy) {}

  final LongSupplier clock;
  final Metrics.Counter saved;
  final AtomicInteger joined = new AtomicInteger();

  private final QueryExecutor executor;
  private final ConcurrentMap<Key, SharedExecution> joinable = new ConcurrentHashMap<>();

  public SharedExecutions(QueryExecutor executor, Metrics metrics) {
    this.executor = executor;
    this.clock = executor.clock;
    saved =
        metrics.counter(
            "levee_executions_saved_total", "SELECTs answered by the execution of another.");
    metrics.gauge(
        "levee_joined_queries", "SELECTs waiting for the execution of another.", joined::get);
  }

  /**
   * Runs an {@link Execution}, or joins one, for a caller who is known to have permission. Its
   * connections may be in use for others until this completes, even after it has left.
   */
  public CompletableFuture<Execution.Answer> run(
      QueryRequest request, Scan scan, Caller caller, QuerySettings settings, ResultSink sink) {
    var member =
        new SharingQuery(
            Recipient.of(request, scan, caller, sink),
            as -> executor.prepare(request, scan, as, settings),
            clock);
    if (!member.mayWait()) {
      // Such as a resend. Joining would make it wait for as long as the first query may.
      return member.runAlone();
    }
    Cover cover = request.query().cover();
    var key =
        new Key(
            scan.version(),
            request.query().sql(),
            cover == null ? null : cover.context(),
            caller.user(),
            member.policy());
    SharedExecution execution =
        joinable.compute(
            key,
            (same, found) ->
                found != null && found.join(member)
                    ? found
                    : new SharedExecution(this, key, member));
    execution.watch(member);
    return member.answer();
  }

  void forget(Key key, SharedExecution execution) {
    joinable.remove(key, execution);
  }
}
