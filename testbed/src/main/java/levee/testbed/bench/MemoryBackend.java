package levee.testbed.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import levee.protocol.wire.Frames;
import levee.proxy.cluster.Transport;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import org.jspecify.annotations.Nullable;

/**
 * A server that answers known requests from memory, on one thread. It passes the few others, such
 * as Levee's pings and counts, on to a node.
 */
final class MemoryBackend implements AutoCloseable {
  private static final int MAX_REQUEST_BYTES = 1 << 20;

  /** Enough to hold a query's bounds, or a put's first row. */
  private static final int KEY_BYTES = 192;

  /** Levee's checks of its probes are of far later times, and must be timed at the node. */
  private static final Pattern PROBE = Pattern.compile(">= \\d{13} .* IS NULL");

  private final Transport transport = Transport.start(1);
  private final Map<ByteBuf, ByteBuf> replies = new ConcurrentHashMap<>();
  private final RiakConnection node;

  private final InetSocketAddress address;

  /** The same for every probe. */
  private @Nullable ByteBuf probeReply;

  MemoryBackend(InetSocketAddress nodeAddress) throws IOException {
    node = new RiakConnection(nodeAddress);

    var server =
        new ServerBootstrap()
            .group(transport.loops())
            .channel(transport.serverChannel())
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    var frames =
                        new LengthFieldBasedFrameDecoder(MAX_REQUEST_BYTES, 0, Frames.LENGTH_BYTES);
                    channel.pipeline().addLast(frames, new Answerer());
                  }
                });
    Channel listener = server.bind(Addresses.loopback(0)).syncUninterruptibly().channel();
    address = (InetSocketAddress) listener.localAddress();
  }

  InetSocketAddress address() {
    return address;
  }

  void learn(Call call) {
    replies.put(key(call.request()), call.reply());
  }

  private static ByteBuf key(ByteBuf request) {
    return request.slice(request.readerIndex(), Math.min(KEY_BYTES, request.readableBytes()));
  }

  private final class Answerer extends SimpleChannelInboundHandler<ByteBuf> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf request) throws IOException {
      ByteBuf known = replies.get(key(request));
      if (known == null && PROBE.matcher(request.toString(ISO_8859_1)).find()) {
        probeReply = probeReply == null ? Call.direct(node.exchange(request).frame()) : probeReply;
        known = probeReply;
      }
      ByteBuf reply = known == null ? node.exchange(request).frame() : known.duplicate();
      var unused = context.writeAndFlush(reply, context.voidPromise());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
    }
  }

  @Override
  public void close() throws IOException {
    transport.close();
    node.close();
  }
}
