package levee.proxy.door;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import levee.proxy.config.Network;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Reads a balancer's PROXY protocol header, and takes a client's true addresses from it. Netty's
 * decoder alone would wait for ever for the rest of a header that is really a short request.
 */
public final class ProxyHeaders extends HAProxyMessageDecoder {
  /** The first four bytes of each version: "PROX", and two line breaks. */
  private static final int V1_START = 0x50524f58;

  private static final int V2_START = 0x0d0a0d0a;

  private final Duration timeout;
  private final Consumer<Refusal> turnAway;
  private @Nullable Future<?> timer;

  /** The timeout runs from the first byte, so that an idle connection stays open. */
  ProxyHeaders(Duration timeout, Consumer<Refusal> turnAway) {
    this.timeout = timeout;
    this.turnAway = turnAway;
  }

  /** Whether what was read as a request's length is the start of a header. */
  public static boolean isStart(int firstBytes) {
    return firstBytes == V1_START || firstBytes == V2_START;
  }

  static Refusal missing() {
    return Refusal.of(
        RefusalReason.PROXY_HEADER,
        "this address is in proxy_protocol_from, but sent no valid PROXY protocol header;"
            + " have the balancer send one (send-proxy in HAProxy), or take it off the list");
  }

  public static Refusal unexpected() {
    return Refusal.of(
        RefusalReason.PROXY_HEADER,
        "this address sent a PROXY protocol header, but is not in proxy_protocol_from");
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
    if (timer == null && message instanceof ByteBuf bytes && bytes.isReadable()) {
      byte first = bytes.getByte(bytes.readerIndex());
      if (first != V1_START >> 24 && first != V2_START >> 24) {
        bytes.release();
        giveUp(context);
        return;
      }
      timer =
          context
              .executor()
              .schedule(() -> giveUp(context), timeout.toNanos(), TimeUnit.NANOSECONDS);
    }
    super.channelRead(context, message);
  }

  private void giveUp(ChannelHandlerContext context) {
    turnAway.accept(missing());
    context.pipeline().remove(this);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** Releases the header. A balancer's own health check names no client, and changes nothing. */
  static void apply(HAProxyMessage header, Client client) {
    try {
      HAProxyProxiedProtocol protocol = header.proxiedProtocol();
      if (protocol == HAProxyProxiedProtocol.TCP4 || protocol == HAProxyProxiedProtocol.TCP6) {
        client.onProxied(
            Network.address(header.sourceAddress()),
            new InetSocketAddress(
                Network.address(header.destinationAddress()), header.destinationPort()));
      }
    } finally {
      header.release();
    }
  }
}
