package levee.proxy.admin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.handler.timeout.WriteTimeoutHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to the admin port. It reads nothing while a request is being answered, so it uses
 * one thread at most, and its answers are in order.
 */
final class AdminConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(AdminConnection.class);

  /** Calibration's statements and a survey's series are sent in the URL. */
  private static final int MAX_HEAD_BYTES = 384 << 10;

  private final AdminRouter router;
  private final Executor handlerThreads;

  private AdminConnection(AdminRouter router, Executor handlerThreads) {
    this.router = router;
    this.handlerThreads = handlerThreads;
  }

  static void serve(
      Channel channel, AdminRouter router, Executor handlerThreads, Duration transferTime) {
    HttpDecoderConfig limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_HEAD_BYTES)
            .setMaxHeaderSize(MAX_HEAD_BYTES);
    channel
        .pipeline()
        .addLast(
            new WriteTimeoutHandler(transferTime.toNanos(), NANOSECONDS),
            new HttpServerCodec(limits),
            new FlowControlHandler(),
            new HttpServerKeepAliveHandler(),
            new BodyAggregator(),
            // Here it sees only whole requests, so a trickle of bytes does not put it off.
            new IdleStateHandler(0, 0, transferTime.toNanos(), NANOSECONDS),
            new AdminConnection(router, handlerThreads));
  }

  static boolean awaitsRequest(Channel channel) {
    return channel.config().isAutoRead();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    Channel channel = context.channel();
    channel.config().setAutoRead(false);
    byte[] body = ByteBufUtil.getBytes(request.content());
    handlerThreads.execute(() -> answer(channel, request, body));
  }

  private void answer(Channel channel, HttpRequest request, byte[] body) {
    boolean answered = false;
    try {
      router.answer(request, body, channel);
      answered = true;
    } catch (IOException e) {
      LOG.debug("an admin client left before its answer: {}", e.toString());
    } finally {
      if (channel.isActive() && answered) {
        channel.eventLoop().execute(() -> channel.config().setAutoRead(true));
      } else if (channel.isActive()) {
        var unused = channel.close();
      }
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent && awaitsRequest(context.channel())) {
      var unused = context.close();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("closing an admin connection: {}", cause.toString());
    var unused = context.close();
  }

  /** Refuses a large body in JSON, as the API does everything else. The rest of it is discarded. */
  private static final class BodyAggregator extends HttpObjectAggregator {
    BodyAggregator() {
      super(AdminServer.MAX_BODY_BYTES);
    }

    @Override
    protected @Nullable Object newContinueResponse(
        HttpMessage request, int maxBytes, ChannelPipeline pipeline) {
      if (HttpUtil.is100ContinueExpected(request) && isContentLengthInvalid(request, maxBytes)) {
        // The body may never come, so the start of the next request cannot be found.
        HttpUtil.setKeepAlive(request, false);
        return null;
      }
      return super.newContinueResponse(request, maxBytes, pipeline);
    }

    @Override
    protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage request) {
      AdminResponse refusal =
          AdminResponse.error(413, "the body is over " + maxContentLength() + " bytes");
      var unused = context.writeAndFlush(refusal.whole(request));
    }
  }
}
