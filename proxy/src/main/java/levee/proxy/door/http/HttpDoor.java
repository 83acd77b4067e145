package levee.proxy.door.http;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.function.Supplier;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.ClientSession;
import levee.proxy.door.Door;
import levee.proxy.door.UnpricedLimiters;
import levee.proxy.execute.Forwarder;
import levee.proxy.metrics.Metrics;
import levee.proxy.query.QueryRunner;
import levee.proxy.query.VerdictLog;
import org.jspecify.annotations.Nullable;

/** Gives each client of the HTTP port a session. */
public final class HttpDoor implements Door {
  /** Riak's own limit on a line. */
  static final int MAX_LINE_BYTES = 8192;

  static final int MAX_HEADER_BYTES = 32_000;

  /**
   * Netty ends a connection that has more requests read and unanswered. It decodes all of a read,
   * so this is well above the highest {@code limits.pipelined}.
   */
  static final int MAX_DECODED_REQUESTS = 1 << 17;

  /** For a secured cluster. The TLS context is asked for at each connection. */
  public record Security(Supplier<SslContext> tls, TrustCheck trust) {}

  /**
   * What requests are handed to.
   *
   * @param security null unless the cluster is secured
   */
  public record Parts(
      QueryRunner queries,
      Forwarder forwarder,
      Connector connector,
      UnpricedLimiters scans,
      VerdictLog log,
      @Nullable Security security) {}

  private final ClientLimits limits;
  private final Parts parts;
  private final HttpRouter router;

  public HttpDoor(ClientLimits limits, int nodePort, Parts parts, Metrics metrics) {
    this.limits = limits;
    this.parts = parts;
    this.router = new HttpRouter(limits, nodePort, parts, metrics);
  }

  @Override
  public ClientSession<?> open(
      SocketChannel channel, NodeConnections connections, BufferBudget budget) {
    var session =
        new HttpSession(new HttpCaller(channel, connections, parts.log()), limits, budget, router);
    Security security = parts.security();
    if (security != null) {
      channel.pipeline().addLast(tlsIfOffered(security.tls().get()));
    }
    channel.pipeline().addLast(session.headTimer(), codec(), new ReplyCompressor(), session);
    return session;
  }

  private static HttpServerCodec codec() {
    return new HttpServerCodec(
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_LINE_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setMaxChunkSize(Integer.MAX_VALUE),
        MAX_DECODED_REQUESTS);
  }

  /** Plain HTTP is read too, so that it can be told to use HTTPS. */
  private static ChannelHandler tlsIfOffered(SslContext tls) {
    return new OptionalSslHandler(tls) {
      @Override
      protected SslHandler newSslHandler(ChannelHandlerContext context, SslContext same) {
        // The context's own handlers are in StartTLS mode, for the other door.
        return new SslHandler(same.newEngine(context.alloc()));
      }
    };
  }
}
