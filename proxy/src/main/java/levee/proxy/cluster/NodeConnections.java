package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one client, or of the service account. A request uses its own, or borrows one
 * from the {@link StatementPool} of its login. One is opened when no idle one leads to the node,
 * and is logged in like the others. It is used only on its event loop, where its futures complete.
 */
public final class NodeConnections {
  private static final int MAX_IN_USE = 32;
  private static final int MAX_WAITING = 10_000;

  /** A look-up takes a node a millisecond or two. One that takes this long is asked again. */
  static final Duration SLOW_LOOK_UP = Duration.ofMillis(500);

  /** After this, a look-up's connection is closed, so that stuck ones cannot fill the pool. */
  private static final Duration LOOK_UP_TIMEOUT = Duration.ofSeconds(10);

  private final Connector connector;
  private final EventLoop loop;
  private final List<NodeConnection> open = new ArrayList<>(1);
  private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>(0);

  /** Requests that set a connection's state, by message code, to repeat on each new connection. */
  private final Map<Integer, byte[]> greeting = new LinkedHashMap<>();

  private @Nullable StatementPool pool;
  private int inUse;
  private int home = Topology.NONE;
  private @Nullable NodeConnection lastSent;
  private boolean closed;
  private CompletableFuture<?> neededUntil = completedFuture(null);

  public NodeConnections(Connector connector, EventLoop loop) {
    this.connector = connector;
    this.loop = loop;
  }

  public EventLoop loop() {
    return loop;
  }

  public HostPort address(int node) {
    return connector.address(node);
  }

  /** See {@link Topology#versions}. */
  public List<RiakVersion> versions() {
    return connector.topology().versions();
  }

  public RiakVersion version(int node) {
    return connector.topology().version(node);
  }

  /**
   * The node that requests go to while it stays healthy, or {@link Topology#NONE} if no node is.
   * The avoided node is used only if there is no other.
   */
  public int home(int avoided) {
    home = connector.topology().pick(home, avoided);
    return home;
  }

  /** As {@link #home}, but waits a bounded time for a node; then a {@link NodeException}. */
  public CompletableFuture<Integer> awaitHome(int avoided) {
    return home(avoided) != Topology.NONE
        ? completedFuture(home)
        : connector.awaitNode(loop, home, avoided, null).thenApply(node -> home = node);
  }

  /** The home node if it has this version, else another that has, else {@link Topology#NONE}. */
  public int nodeOf(RiakVersion version, int avoided) {
    return connector.topology().pick(home(avoided), avoided, version);
  }

  /** As {@link #awaitHome}, for a request that only one version may get, unless that is null. */
  public CompletableFuture<Integer> awaitNodeOf(@Nullable RiakVersion version, int avoided) {
    if (version == null) {
      return awaitHome(avoided);
    }
    int node = nodeOf(version, avoided);
    return node != Topology.NONE
        ? completedFuture(node)
        : connector.awaitNode(loop, home, avoided, version);
  }

  /**
   * Completes after the receiver has had the last chunk, or fails with a {@link NodeException}.
   *
   * @param request gives a frame for this pool to release, once there is a connection for it
   */
  public CompletableFuture<ReplySummary> send(
      int node,
      ConnectionChoice choice,
      Supplier<ByteBuf> request,
      ReplyKind kind,
      ReplyReceiver receiver) {
    return use(
        node,
        choice,
        connection -> {
          lastSent = connection;
          return connection.send(request.get(), kind, receiver);
        });
  }

  /** Sends a request that scans nothing and has a small reply; see {@link WholeReply#frame}. */
  CompletableFuture<ByteBuf> ask(int node, Supplier<ByteBuf> request) {
    return ask(node, ConnectionChoice.OWN, ReplyKind.SINGLE, request);
  }

  private CompletableFuture<ByteBuf> ask(
      int node, ConnectionChoice choice, ReplyKind kind, Supplier<ByteBuf> request) {
    return use(
        node,
        choice,
        connection -> {
          var timer = loop.schedule(connection::onTimeout, LOOK_UP_TIMEOUT.toNanos(), NANOSECONDS);
          return connection
              .ask(request.get(), kind)
              .whenComplete((reply, failure) -> timer.cancel(false));
        });
  }

  /**
   * As {@link #ask}, of any healthy node. If the connection fails or the answer is slow, it is
   * asked once more, of another node if there is one, and the first answer counts.
   */
  CompletableFuture<ByteBuf> lookUp(int preferred, ReplyKind kind, Supplier<ByteBuf> request) {
    return lookUp(preferred, null, kind, request);
  }

  /** The same, of the nodes of one version unless that is null. */
  CompletableFuture<ByteBuf> lookUp(
      int preferred, @Nullable RiakVersion version, ReplyKind kind, Supplier<ByteBuf> request) {
    return connector
        .awaitNode(loop, preferred, Topology.NONE, version)
        .thenCompose(node -> askTwiceIfNeeded(node, version, kind, request));
  }

  private CompletableFuture<ByteBuf> askTwiceIfNeeded(
      int node, @Nullable RiakVersion version, ReplyKind kind, Supplier<ByteBuf> request) {
    ConnectionChoice choice =
        kind == ReplyKind.QUERY ? ConnectionChoice.PREFER_POOLED : ConnectionChoice.PREFER_OWN;
    CompletableFuture<Boolean> again = new CompletableFuture<>();
    var timer = loop.schedule(() -> again.complete(true), SLOW_LOOK_UP.toNanos(), NANOSECONDS);
    CompletableFuture<ByteBuf> first = ask(node, choice, kind, request);
    CompletableFuture<ByteBuf> second =
        again
            .thenCompose(due -> connector.awaitNode(loop, Topology.NONE, node, version))
            .thenCompose(other -> ask(other, choice, kind, request));
    CompletableFuture<ByteBuf> answer = new CompletableFuture<>();
    BiConsumer<ByteBuf, @Nullable Throwable> onEnd =
        (reply, failure) -> {
          timer.cancel(false);
          if (failure == null) {
            answer.complete(reply);
          } else if (!(Failures.unwrap(failure) instanceof NodeException)
              || (first.isDone() && second.isDone())) {
            answer.completeExceptionally(failure);
          } else {
            again.complete(true);
          }
        };
    var unused = first.whenComplete(onEnd);
    var unusedToo = second.whenComplete(onEnd);
    return answer;
  }

  private <T> CompletableFuture<T> use(
      int node, ConnectionChoice choice, Function<NodeConnection, CompletableFuture<T>> exchange) {
    if (inUse == MAX_IN_USE) {
      if (waiting.size() == MAX_WAITING) {
        return failedFuture(NodeException.unsent("too many requests wait for a connection", null));
      }
      CompletableFuture<Boolean> turn = new CompletableFuture<>();
      waiting.add(turn);
      return turn.thenComposeAsync(free -> use(node, choice, exchange), loop);
    }
    inUse++;
    connector.addRequests(node, 1);
    return connection(node, choice)
        .thenCompose(
            connection ->
                exchange.apply(connection).whenComplete((reply, failure) -> putAway(connection)))
        .whenComplete((reply, failure) -> vacate(node));
  }

  /** A connection belongs to the pool from its first statement on. */
  private void putAway(NodeConnection connection) {
    if (connection.keepsMemory()) {
      open.remove(connection);
      pool().put(connection);
    }
  }

  private StatementPool pool() {
    if (pool == null) {
      byte[] login = greeting.getOrDefault(Logins.CODE, new byte[0]);
      pool = connector.pools().join(loop, ByteString.copyFrom(login));
    }
    return pool;
  }

  private void leavePool() {
    if (pool != null) {
      pool.leave();
      pool = null;
    }
  }

  private void vacate(int node) {
    connector.addRequests(node, -1);
    inUse--;
    if (!waiting.isEmpty()) {
      waiting.remove().complete(true);
    }
  }

  private CompletableFuture<NodeConnection> connection(int node, ConnectionChoice choice) {
    NodeConnection own = idleOwn(node);
    boolean mayBorrow =
        choice == ConnectionChoice.PREFER_POOLED
            || (choice == ConnectionChoice.PREFER_OWN && own == null);
    NodeConnection borrowed = mayBorrow && !closed ? pool().take(node) : null;
    if (borrowed != null) {
      open.add(borrowed);
      return completedFuture(borrowed);
    }
    return own != null ? completedFuture(own) : openOwn(node);
  }

  private @Nullable NodeConnection idleOwn(int node) {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).node() == node && open.get(i).isIdle()) {
        return open.get(i);
      }
    }
    return null;
  }

  private CompletableFuture<NodeConnection> openOwn(int node) {
    open.removeIf(connection -> !connection.channel().isActive());
    return connector
        .open(loop, node, () -> connector.replyTimeout(node).toNanos(), greeting.values())
        .handle(
            (connection, failure) -> {
              if (failure != null) {
                Throwable cause = Failures.unwrap(failure);
                throw new CompletionException(
                    NodeException.unsent(Failures.describe(cause), cause));
              }
              open.add(connection);
              if (closed) {
                connection.close();
              }
              return connection;
            });
  }

  /** Notes a request that has just set the state of its connection, which the others now lack. */
  public void remember(ByteBuf request) {
    greeting.put(Frames.code(request), ByteBufUtil.getBytes(request));
    leavePool();
    List.copyOf(open).stream()
        .filter(each -> !each.equals(lastSent))
        .forEach(NodeConnection::close);
  }

  /** Closes every connection, and fails what they carry. The next request opens another. */
  public void disconnect() {
    List.copyOf(open).forEach(NodeConnection::close);
  }

  /** Puts off {@link #close} for work that outlasts its request, and that ends on this loop. */
  public void keepOpenUntil(CompletableFuture<?> done) {
    neededUntil = CompletableFuture.allOf(neededUntil, done);
  }

  public void close() {
    var unused = neededUntil.whenComplete((done, failure) -> closeNow());
  }

  private void closeNow() {
    closed = true;
    disconnect();
    leavePool();
  }
}
