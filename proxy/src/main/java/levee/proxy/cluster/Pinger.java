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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
    void onPing(int node, boolean answered);
  }

  private final Connector connector;
  private final Listener listener;
  private final Topology topology;
  private final int node;
  private final EventLoop loop;
  private final Executor resolver;
  private final UpstreamSettings settings;
  private @Nullable NodeConnection connection;

  /** Null while a ping is under way. */
  private @Nullable Future<?> next;

  private boolean loggingIn;
  private long pongs;
  private long fastestNanos = Long.MAX_VALUE;
  private volatile @Nullable String loginFault;
  private @Nullable String reported;

  /** The resolver runs name lookups, which block. Pings go on until the loop is shut down. */
  Pinger(
      Connector connector,
      Listener listener,
      int node,
      EventLoop loop,
      Executor resolver,
      UpstreamSettings settings) {
    this.listener = listener;
    this.connector = connector;
    this.topology = connector.topology();
    this.node = node;
    this.loop = loop;
    this.resolver = resolver;
    this.settings = settings;
  }

  public void start() {
    topology.addListener(
        (changed, from, to) -> {
          if (changed == node && to.health() == NodeState.UNKNOWN && !loop.isShuttingDown()) {
            loop.execute(this::pingNow);
          }
        });
    loop.execute(this::ping);
  }

  private void pingNow() {
    if (next != null && next.cancel(false)) {
      ping();
    }
  }

  private void ping() {
    next = null;
    if (loop.isShuttingDown()) {
      return;
    }
    NodeConnection open = connection;
    boolean reused = open != null && open.channel().isActive();
    var unused =
        (open != null && reused ? CompletableFuture.completedFuture(open) : connect())
            .thenCompose(this::timePing)
            .whenCompleteAsync((pong, failure) -> onResult(failure, reused), loop);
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
    if (loop.isShuttingDown()) {
      return;
    }
    if (cause == null) {
      report("is up");
    } else {
      report(answered ? "is up, but " + Failures.describe(cause) : "is down: " + reason(cause));
    }
    loginFault =
        loggingIn && cause instanceof RiakException ? "it rejects the service account" : null;
    // Scheduled first, so that a listener which throws does not end the pings.
    Duration interval = answered ? settings.pingInterval() : INTERVAL_WHILE_UNHEALTHY;
    next = loop.schedule(this::ping, interval.toNanos(), TimeUnit.NANOSECONDS);
    listener.onPing(node, answered);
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
