package levee.proxy.door;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.Transport;
import levee.proxy.config.HostPort;
import levee.proxy.config.Network;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/** Accepts the clients of every door, within one set of limits. */
public final class Listeners {
  private static final WriteBufferWaterMark WATER_MARKS =
      new WriteBufferWaterMark(64 * 1024, 256 * 1024);

  /** A session outlives its client for as long as a node works on its requests. */
  private final Set<ClientSession<?>> clients = ConcurrentHashMap.newKeySet();

  private final ClientLimits limits;
  private final List<Network> balancers;
  private final BufferBudget budget;
  private final Connector connector;
  private final List<Channel> accepting = new CopyOnWriteArrayList<>();

  /** A connection from one of the balancers must begin with a PROXY protocol header. */
  public Listeners(
      ClientLimits limits, List<Network> balancers, Connector connector, Metrics metrics) {

    this.limits = limits;
    this.balancers = balancers;
    this.budget = new BufferBudget(limits.bufferedBytes());
    this.connector = connector;

    metrics.gauge(
        "levee_client_connections",
        "Clients connected.",
        () -> (double) clients.stream().filter(session -> session.channel.isOpen()).count());
    if (ByteBufAllocator.DEFAULT instanceof ByteBufAllocatorMetricProvider pool) {
      metrics.gauge(
          "levee_direct_memory_bytes",
          "Memory outside the heap that the pool of network buffers holds.",
          () -> (double) pool.metric().usedDirectMemory());
    }
    metrics.gauge(
        "levee_buffered_request_bytes",
        "Memory of large requests that are arriving or unanswered.",
        () -> (double) budget.usedBytes());
  }

  /** Starts accepting, and returns the address that was bound. */
  public HostPort listen(Transport transport, HostPort address, Door door) throws IOException {
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(transport.loops())
            .channel(transport.serverChannel())
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WATER_MARKS)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    accept(channel, door);
                  }
                });
    InetSocketAddress local = address.resolve();
    if (local.isUnresolved()) {
      throw new IOException("cannot listen on " + address + ": the name is not found");
    }
    ChannelFuture bound = bootstrap.bind(local).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen on " + address + ": " + bound.cause().getMessage(), bound.cause());
    }
    accepting.add(bound.channel());
    return HostPort.of((InetSocketAddress) bound.channel().localAddress());
  }

  private void accept(SocketChannel channel, Door door) {
    if (channel.remoteAddress() == null) {
      var unused = channel.close();
      return;
    }
    // The kernel drops a client that takes no bytes for this long. Only epoll has the option.
    channel
        .config()
        .setOption(
            EpollChannelOption.TCP_USER_TIMEOUT,
            (int) Math.min(Integer.MAX_VALUE, limits.unreadTime().toMillis()));
    NodeConnections connections = new NodeConnections(connector, channel.eventLoop());
    ClientSession<?> session = door.open(channel, connections, budget);
    InetAddress peer = channel.remoteAddress().getAddress();
    if (balancers.stream().anyMatch(network -> network.contains(peer))) {
      channel.pipeline().addFirst(new ProxyHeaders(limits.frameTime(), session::turnAway));
    }

    if (clients.size() < limits.connections()) {
      clients.add(session);
      var unused = session.over().thenRun(() -> clients.remove(session));
    } else {
      String why = "the limit of %d connections is reached (limits.connections)";
      session.turnAway(Refusal.of(RefusalReason.OVER_LIMIT, why.formatted(limits.connections())));
    }
  }

  /** Stops accepting, and gives the requests under way until the deadline to finish. */
  public void drain(Duration deadline) {
    accepting.forEach(channel -> channel.close().awaitUninterruptibly());
    clients.forEach(ClientSession::drain);
    CompletableFuture.allOf(
            clients.stream().map(ClientSession::over).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, deadline.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
