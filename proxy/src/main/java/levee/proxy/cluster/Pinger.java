package levee.proxy.cluster;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.NodeVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Keeps one node's state up to date, by pings on a connection of its own. */
final class Pinger {
  private static final Logger LOG = LoggerFactory.getLogger(Pinger.class);
  private static final Duration INTERVAL_WHILE_UNHEALTHY = Duration.ofMillis(500);

  /** Riak sleeps this long before it rejects a login. */
  private static final Duration REJECTION_DELAY = Duration.ofSeconds(5);

  /** The first pings are slow for reasons of Levee's own. */
  private static final int PINGS_TO_TIME_NETWORK = 4;

  /** Told the result of each ping. */
  interface Listener {
    /** The node was found healthy, starting or down. */
    void onPing(int node, NodeState found);
  }

  private final Connector connector;
  private final Listener listener;
  private final StartupCheck startup;
  private final Topology topology;
  private final int node;
  private final EventLoop loop;
  private final Executor resolver;
  private final UpstreamSettings settings;
  private @Nullable NodeConnection connection;

  /** Null while a ping is under way. */
  private @Nullable Future<?> next;

  private volatile boolean stopped;

  /** Whether the node has been checked to be past its start since a ping last failed. */
  private boolean started;

  private @Nullable NodeConnection versionReadOn;
  private volatile @Nullable NodeVersion version;
  private boolean loggingIn;
  private long pongs;
  private long fastestNanos = Long.MAX_VALUE;
  private volatile @Nullable String loginFault;
  private @Nullable String reported;

  /** The resolver runs name lookups, which block. */
  Pinger(
      Connector connector,
      Listener listener,
      StartupCheck startup,
      int node,
      EventLoop loop,
      Executor resolver,
      UpstreamSettings settings) {
    this.listener = listener;
    this.startup = startup;
    this.connector = connector;
    this.topology = connector.topology();
    this.node = node;
    this.loop = loop;
    this.resolver = resolver;
    this.settings = settings;
  }

  void start() {
    loop.execute(this::ping);
  }

  /** Its connection is left for {@link Connector#disconnect} to close. */
  void stop() {
    stopped = true;
  }

  /** Does not wait for the next ping to be due. Any thread may call it. */
  void hurry() {
    if (!isOver()) {
      loop.execute(this::pingNow);
    }
  }

  private boolean isOver() {
    return stopped || loop.isShuttingDown();
  }

  private void pingNow() {
    if (next != null && next.cancel(false)) {
      ping();
    }
  }

  private void ping() {
    next = null;
    if (isOver()) {
      return;
    }
    NodeConnection open = connection;
    boolean reused = open != null && open.channel().isActive();
    var unused =
        (open != null && reused ? CompletableFuture.completedFuture(open) : connect())
            .thenCompose(
                to ->
                    timePing(to)
                        .thenCompose(pong -> readVersion(to))
                        .thenCompose(read -> checkStartup(to)))
            .whenCompleteAsync((done, failure) -> onResult(failure, reused), loop);
  }

  private CompletableFuture<?> timePing(NodeConnection to) {
    long sentNanos = System.nanoTime();
    return to.ask(Frames.empty(ByteBufAllocator.DEFAULT, MessageCode.PING))
        .thenRun(
            () -> {
              fastestNanos = Math.min(fastestNanos, System.nanoTime() - sentNanos);
              if (++pongs >= PINGS_TO_TIME_NETWORK) {
                connector.onFastestPing(node, fastestNanos);
              }
            });
  }

  /** An upgrade takes a restart, which ends every connection, so it is asked once on each. */
  private CompletableFuture<?> readVersion(NodeConnection to) {
    if (to.equals(versionReadOn)) {
      return CompletableFuture.completedFuture(null);
    }
    return to.ask(NodeVersion.request(ByteBufAllocator.DEFAULT))
        .thenApply(NodeVersion::read)
        .exceptionallyCompose(
            failure ->
                Failures.unwrap(failure) instanceof RiakException
                    ? CompletableFuture.completedFuture(NodeVersion.UNSTATED)
                    : CompletableFuture.failedFuture(failure))
        .thenAccept(
            stated -> {
              versionReadOn = to;
              onVersion(stated);
            });
  }

  private void onVersion(NodeVersion stated) {
    if (!stated.equals(version)) {
      version = stated;
      LOG.atLevel(stated.isKnown() ? Level.INFO : Level.WARN)
          .log("node {} {}", connector.address(node), stated.describe());
    }
    topology.setVersion(node, stated.nearest());
  }

  /** Empty until the node has been asked. */
  Optional<NodeVersion> version() {
    return Optional.ofNullable(version);
  }

  /** If the check gets no answer, a ping on a new connection decides alone. */
  private CompletableFuture<?> checkStartup(NodeConnection to) {
    if (started) {
      return CompletableFuture.completedFuture(null);
    }
    return startup
        .isStarting(to)
        .exceptionallyCompose(
            failure -> connect().thenCompose(this::timePing).thenApply(pong -> false))
        .thenAccept(starting -> started = !starting);
  }

  private CompletableFuture<NodeConnection> connect() {
    List<byte[]> greeting = connector.serviceGreeting();
    loggingIn = !greeting.isEmpty();
    return CompletableFuture.runAsync(() -> connector.resolve(node), resolver)
        .thenComposeAsync(
            resolved -> connector.open(loop, node, this::timeoutNanos, greeting), loop)
        .thenApply(
            opened -> {
              connection = opened;
              loggingIn = false;
              // A node that dies closes this connection, so there is no need to wait for a ping.
              opened.channel().closeFuture().addListener(closed -> onClosed());
              return opened;
            });
  }

  private long timeoutNanos() {
    return settings.pingTimeout().plus(loggingIn ? REJECTION_DELAY : Duration.ZERO).toNanos();
  }

  /** Why a node that is up cannot be used by Levee's own requests, if it cannot. */
  public Optional<String> loginFault() {
    return Optional.ofNullable(loginFault);
  }

  private void onClosed() {
    if (topology.status(node).health() == NodeState.HEALTHY) {
      pingNow();
    }
  }

  private void onResult(@Nullable Throwable failure, boolean reused) {
    Throwable cause = failure == null ? null : Failures.unwrap(failure);
    if (reused && cause instanceof NodeException lost && lost.kind() == NodeException.Kind.BROKEN) {
      // The fault may be the old connection's alone; a new one decides.
      ping();
      return;
    }
    // An error is an answer too: a secured node gives one to a ping.
    boolean answered = cause == null || cause instanceof RiakException;
    if (isOver()) {
      Optional.ofNullable(connection).ifPresent(NodeConnection::close);
      return;
    }
    started &= cause == null;
    boolean starting = cause == null ? !started : StartupCheck.isUnknownRequest(cause);
    if (cause == null || starting) {
      report(starting ? "is starting, and cannot run a query yet" : "is up");
    } else {
      report(answered ? "is up, but " + Failures.describe(cause) : "is down: " + reason(cause));
    }
    loginFault =
        loggingIn && cause instanceof RiakException ? "it rejects the service account" : null;
    // Scheduled first, so that a listener which throws does not end the pings.
    Duration interval = answered && !starting ? settings.pingInterval() : INTERVAL_WHILE_UNHEALTHY;
    next = loop.schedule(this::ping, interval.toNanos(), TimeUnit.NANOSECONDS);
    listener.onPing(
        node, starting ? NodeState.STARTING : answered ? NodeState.HEALTHY : NodeState.DOWN);
  }

  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure.getMessage() + (cause == null ? "" : " (" + cause.getMessage() + ")");
  }

  private void report(String state) {
    if (!state.equals(reported)) {
      reported = state;
      LOG.info("node {} {}", connector.address(node), state);
    }
  }
}
