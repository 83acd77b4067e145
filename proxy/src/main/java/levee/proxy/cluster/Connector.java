package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import levee.protocol.schema.RiakVersion;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;

/** Opens connections to the nodes, and tells the topology when one fails. */
public final class Connector {
  private static final long OUTAGE_POLL_MS = 20;

  /** The most that the two ends, and not the network, add to the fastest of several pings. */
  private static final long PING_WORK_NANOS = 1_000_000;

  private static final class Node {
    final HostPort address;
    final Set<NodeConnection> connections = ConcurrentHashMap.newKeySet();
    final AtomicInteger requests = new AtomicInteger();
    volatile InetSocketAddress resolved;
    volatile long fastestPingNanos = Long.MAX_VALUE;

    Node(HostPort address) {
      this.address = address;
      this.resolved = InetSocketAddress.createUnresolved(address.host(), address.port());
    }
  }

  private final Bootstrap template;
  private final List<Node> nodes = new CopyOnWriteArrayList<>();
  private final Topology topology;
  private final UpstreamSettings settings;
  private final @Nullable NodeSecurity security;
  private final StatementPools pools;

  public Connector(
      Transport transport,
      List<HostPort> nodes,
      Topology topology,
      UpstreamSettings settings,
      @Nullable NodeSecurity security) {
    this.security = security;
    this.pools = new StatementPools(security != null);
    addNew(nodes);
    this.topology = topology;
    this.settings = settings;
    this.template =
        new Bootstrap()
            .channel(transport.channel())
            .disableResolver()
            .option(ChannelOption.SO_KEEPALIVE, true)
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(256, 2048, 1 << 18))
            .option(
                ChannelOption.CONNECT_TIMEOUT_MILLIS,
                (int) Math.min(Integer.MAX_VALUE, settings.connectTimeout().toMillis()));
  }

  /** Takes every node's address, by its number. Those that it has are unchanged. */
  void addNew(List<HostPort> addresses) {
    addresses.stream().skip(nodes.size()).forEach(address -> nodes.add(new Node(address)));
  }

  /** Closes each connection to the node as soon as it carries no request. */
  void disconnect(int node) {
    nodes
        .get(node)
        .connections
        .forEach(each -> each.channel().eventLoop().execute(each::closeWhenIdle));
  }

  public Topology topology() {
    return topology;
  }

  public StatementPools pools() {
    return pools;
  }

  public HostPort address(int node) {
    return nodes.get(node).address;
  }

  /** The requests that have been given to the node, and have not ended. Pings are not counted. */
  public int requestsUnderWay(int node) {
    return nodes.get(node).requests.get();
  }

  void addRequests(int node, int change) {
    nodes.get(node).requests.addAndGet(change);
  }

  /**
   * A time that every request to the node spends on the network, or a little less: most of its
   * fastest ping. On a local network it is 0.
   */
  public long networkNanos(int node) {
    long fastestNanos = nodes.get(node).fastestPingNanos;
    return fastestNanos == Long.MAX_VALUE
        ? 0
        : Math.max(0, fastestNanos / 10 * 9 - PING_WORK_NANOS);
  }

  void onFastestPing(int node, long nanos) {
    nodes.get(node).fastestPingNanos = nanos;
  }

  /** Whether a name or an IP address is the node's, as configured or as last resolved. */
  public boolean hasHost(int node, String host) {
    InetAddress address = nodes.get(node).resolved.getAddress();
    return address(node).host().equalsIgnoreCase(host)
        || (address != null && address.equals(NetUtil.createInetAddressFromIpAddressString(host)));
  }

  /** Looks the node's name up again. This blocks, so it is never called on an event loop. */
  public void resolve(int node) {
    nodes.get(node).resolved = address(node).resolve();
  }

  /**
   * Picks a node as {@link Topology#pick} does, waiting a bounded time for one to be healthy.
   * Completes on the given loop, or fails with a {@link NodeException}. A version is not waited for
   * once only others are left.
   */
  CompletableFuture<Integer> awaitNode(
      EventLoop loop, int preferred, int avoided, @Nullable RiakVersion version) {
    CompletableFuture<Integer> node = new CompletableFuture<>();
    poll(loop, preferred, avoided, version, settings.outageWait().toMillis(), node);
    return node;
  }

  private void poll(
      EventLoop loop,
      int preferred,
      int avoided,
      @Nullable RiakVersion version,
      long leftMs,
      CompletableFuture<Integer> result) {
    int node = topology.pick(preferred, avoided, version);
    if (node != Topology.NONE) {
      result.complete(node);
    } else if (leftMs <= 0 || loop.isShuttingDown() || isReplaced(version)) {
      result.completeExceptionally(NodeException.unsent("no node is available", null));
    } else {
      var unused =
          loop.schedule(
              () -> poll(loop, preferred, avoided, version, leftMs - OUTAGE_POLL_MS, result),
              OUTAGE_POLL_MS,
              TimeUnit.MILLISECONDS);
    }
  }

  private boolean isReplaced(@Nullable RiakVersion version) {
    List<RiakVersion> left = topology.versions();
    return version != null && !left.isEmpty() && !left.contains(version);
  }

  /** The requests with which Levee's own connections begin: the service account's login, if any. */
  List<byte[]> serviceGreeting() {
    return security == null ? List.of() : List.of(security.serviceLogin());
  }

  /**
   * How long a request may go unanswered. On a node that also fails its pings, that is not long.
   */
  Duration replyTimeout(int node) {
    return topology.status(node).health() == NodeState.DOWN
        ? settings.pingTimeout()
        : settings.replyTimeout();
  }

  /**
   * Connects, starts TLS if the cluster is secured, and sends the greeting's requests. Fails with a
   * {@link RiakException} if the node rejects one of those, else with a {@link NodeException}.
   */
  CompletableFuture<NodeConnection> open(
      EventLoop loop, int node, LongSupplier timeoutNanos, Collection<byte[]> greeting) {
    List<byte[]> requests = List.copyOf(greeting);
    return connect(loop, node, timeoutNanos)
        .thenCompose(connection -> greet(connection, node, requests));
  }

  /**
   * Connects to a node's HTTP port, in TLS if the cluster is secured; or a {@link NodeException}.
   */
  public CompletableFuture<HttpConnection> openHttp(EventLoop loop, int node, int port) {
    InetAddress host = nodes.get(node).resolved.getAddress();
    if (host == null) {
      return failedFuture(NodeException.unsent("the node's name is not found", null));
    }
    CompletableFuture<Channel> connected = new CompletableFuture<>();
    ChannelFuture connecting =
        template.clone(loop).handler(new ChannelInboundHandlerAdapter()).connect(host, port);
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            connected.complete(connecting.channel());
          } else {
            connected.completeExceptionally(
                NodeException.unsent("the node's HTTP port cannot be reached", done.cause()));
          }
        });
    return connected.thenCompose(
        channel -> {
          var connection = new HttpConnection(node, channel, () -> replyTimeout(node).toNanos());
          return security == null
              ? completedFuture(connection)
              : security
                  .handshake(channel, new HostPort(address(node).host(), port))
                  .thenApply(secured -> connection);
        });
  }

  private CompletableFuture<NodeConnection> greet(
      NodeConnection connection, int node, List<byte[]> requests) {
    CompletableFuture<?> step =
        security == null
            ? CompletableFuture.completedFuture(null)
            : security.startTls(connection, address(node));
    for (byte[] request : requests) {
      step = step.thenCompose(previous -> connection.ask(Unpooled.wrappedBuffer(request)));
    }
    return step.whenComplete(
            (reply, failure) -> {
              if (failure != null) {
                connection.close();
              }
            })
        .thenApply(reply -> connection);
  }

  private CompletableFuture<NodeConnection> connect(
      EventLoop loop, int node, LongSupplier timeoutNanos) {
    long generation = topology.generation(node);
    Runnable onNetworkError = () -> topology.onNetworkError(node, generation);
    LongConsumer onKeptChange = bytes -> pools.addKept(node, bytes);
    InetSocketAddress address = nodes.get(node).resolved;
    if (address.isUnresolved()) {
      return CompletableFuture.failedFuture(
          NodeException.unsent(
              "the node's name is not found", new UnknownHostException(address.getHostString())));
    }
    CompletableFuture<NodeConnection> opened = new CompletableFuture<>();
    ChannelFuture connecting =
        template
            .clone(loop)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new NodeConnection(
                                node,
                                () -> topology.version(node),
                                channel,
                                timeoutNanos,
                                onNetworkError,
                                onKeptChange));
                  }
                })
            .connect(address);
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            NodeConnection connection = connecting.channel().pipeline().get(NodeConnection.class);
            Set<NodeConnection> all = nodes.get(node).connections;
            all.add(connection);
            connecting.channel().closeFuture().addListener(closed -> all.remove(connection));
            opened.complete(connection);
          } else {
            onNetworkError.run();
            opened.completeExceptionally(
                NodeException.unsent("the node cannot be reached", done.cause()));
          }
        });
    return opened;
  }
}
