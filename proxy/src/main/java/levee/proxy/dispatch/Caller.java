package levee.proxy.dispatch;

import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.model.ledger.Priority;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.ServiceAccount;
import org.jspecify.annotations.Nullable;

/**
 * For whom a request runs, and on what terms.
 *
 * @param address callers with one address share one turn in the queue
 * @param user null where Riak's security is off, and for the operator
 * @param connections logged in as that user. Every step of the request runs on their event loop
 * @param preferredNode used if the query fits there; or {@link Claim#ANY_NODE}
 * @param threshold the largest share of a node's available memory that one query may take
 * @param maxStall the longest that one query may block its node, if a rule has set that
 * @param deadlineNanos when to stop waiting, for look-ups, counts, a turn and a retry alike
 * @param left completes when nobody waits for the answer any more
 * @param progress where the steps note how far the request has come
 */
public record Caller(
    InetAddress address,
    @Nullable RiakUser user,
    NodeConnections connections,
    int preferredNode,
    Priority priority,
    double threshold,
    Optional<Duration> maxStall,
    long deadlineNanos,
    CompletableFuture<?> left,
    QueryProgress progress) {

  /** A caller whose priority, threshold and deadline are yet to be set. */
  public Caller(
      InetAddress address,
      @Nullable RiakUser user,
      NodeConnections connections,
      int preferredNode,
      CompletableFuture<?> left) {
    this(
        address,
        user,
        connections,
        preferredNode,
        Priority.NORMAL,
        1,
        Optional.empty(),
        0,
        left,
        new QueryProgress());
  }

  /** Levee itself, working for someone at this address. It never leaves. */
  public static Caller service(ServiceAccount account, InetAddress address) {
    return new Caller(
        address, null, account.connections(), Claim.ANY_NODE, new CompletableFuture<>());
  }

  public Caller ranked(Priority priority, double threshold) {
    return new Caller(
        address,
        user,
        connections,
        preferredNode,
        priority,
        threshold,
        maxStall,
        deadlineNanos,
        left,
        progress);
  }

  public Caller stallingAtMost(Optional<Duration> maxStall) {
    return new Caller(
        address,
        user,
        connections,
        preferredNode,
        priority,
        threshold,
        maxStall,
        deadlineNanos,
        left,
        progress);
  }

  public Caller until(long deadlineNanos) {
    return new Caller(
        address,
        user,
        connections,
        preferredNode,
        priority,
        threshold,
        maxStall,
        deadlineNanos,
        left,
        progress);
  }

  public Caller preferring(int node) {
    return new Caller(
        address,
        user,
        connections,
        node,
        priority,
        threshold,
        maxStall,
        deadlineNanos,
        left,
        progress);
  }

  public Caller leaving(CompletableFuture<?> left) {
    return new Caller(
        address,
        user,
        connections,
        preferredNode,
        priority,
        threshold,
        maxStall,
        deadlineNanos,
        left,
        progress);
  }

  /** A claim on this caller's terms. */
  public Claim claim(
      RiakVersion version, Price price, Price bound, Claim.Turn turn, Footprint footprint) {
    return new Claim(
        price,
        bound,
        turn,
        address,
        priority,
        threshold,
        maxStall,
        preferredNode,
        deadlineNanos,
        footprint,
        version);
  }

  public boolean hasLeft() {
    return left.isDone();
  }

  public EventLoop loop() {
    return connections.loop();
  }

  /** Call it on this caller's event loop: what is chained to the result then runs there too. */
  public <T> CompletableFuture<T> resume(CompletableFuture<T> future) {
    return future.isDone() ? future : future.whenCompleteAsync((value, failure) -> {}, loop());
  }
}
