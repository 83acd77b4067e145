package levee.proxy.admin;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import levee.proxy.admin.AdminRouter.Access;
import levee.proxy.config.HostPort;

/** The admin port. Each request has a thread, so handlers may block. */
public final class AdminServer implements AutoCloseable {
  static final int MAX_BODY_BYTES = 1 << 20;
  static final int MAX_CONNECTIONS = 128;

  /** Well under the connections, so that a slow route never keeps a probe or a scrape waiting. */
  static final int MAX_CALLS_PER_ROUTE = 16;

  /** How long a client has to send a whole request, and to read a whole answer. */
  private static final Duration TRANSFER_TIME = Duration.ofSeconds(10);

  /** Answers one route. An {@link AdminException} is its own answer; anything else is a 500. */
  @FunctionalInterface
  public interface Handler {
    AdminResponse handle(AdminRequest request) throws Exception;
  }

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("admin-io"), NioIoHandler.newFactory());
  private final ExecutorService handlerThreads =
      Executors.newCachedThreadPool(new DefaultThreadFactory("admin", true));

  /** The oldest first. Used on the one loop only. */
  private final Set<Channel> connections = new LinkedHashSet<>();

  private final AdminRouter router;
  private final Channel listener;

  /** Binds at once, and answers from {@link #start}. */
  public AdminServer(AdminSettings settings) throws IOException {
    this(settings, TRANSFER_TIME);
  }

  AdminServer(AdminSettings settings, Duration transferTime) throws IOException {
    router = new AdminRouter(new AdminAuth(settings.token()));
    try {
      listener = bind(settings.address().resolve(), transferTime);
    } catch (IOException e) {
      close();
      throw new IOException(
          "cannot open the admin port %s: %s; choose another with --admin"
              .formatted(settings.address(), e.getMessage()),
          e);
    }
  }

  private Channel bind(InetSocketAddress address, Duration transferTime) throws IOException {
    if (address.isUnresolved()) {
      throw new IOException("Unresolved address");
    }
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    accept(client, transferTime);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
    return bound.channel();
  }

  private void accept(Channel client, Duration transferTime) {
    if (connections.size() >= MAX_CONNECTIONS) {
      // Connections that are merely kept alive must not lock out a probe or a scrape.
      var unused =
          connections.stream()
              .filter(AdminConnection::awaitsRequest)
              .findFirst()
              .map(Channel::close);
    }
    if (connections.size() < MAX_CONNECTIONS) {
      connections.add(client);
      client.closeFuture().addListener(closed -> connections.remove(client));
      AdminConnection.serve(client, router, handlerThreads, transferTime);
    } else {
      var unused = client.close();
    }
  }

  /**
   * Adds a route. A segment of its path may be a parameter, as in {@code /queries/{id}}. A GET
   * route also answers HEAD. Any other is taken to change something, so other web pages cannot call
   * it, and each call is logged.
   */
  public AdminServer route(String method, String path, Handler handler) {
    router.add(method, path, handler, method.equals("GET") ? Access.READ : Access.CHANGE);
    return this;
  }

  /** Adds a route that changes nothing, and is a POST only because it takes a body. */
  public AdminServer readOnlyPost(String path, Handler handler) {
    router.add("POST", path, handler, Access.READ);
    return this;
  }

  /** Adds a GET route that needs no token: a probe, or a page that holds no data. */
  public AdminServer openRoute(String path, Handler handler) {
    router.add("GET", path, handler, Access.OPEN);
    return this;
  }

  public AdminServer start() {
    listener.config().setAutoRead(true);
    return this;
  }

  /** The address as bound, with the real port if 0 was asked for. */
  public HostPort address() {
    return HostPort.of((InetSocketAddress) listener.localAddress());
  }

  /** Closes the port and its connections, and interrupts running handlers. */
  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, SECONDS).awaitUninterruptibly();
    handlerThreads.shutdownNow();
  }
}
