package levee.proxy.door.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyProtocolException;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import levee.proxy.cluster.Failures;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.Door;
import levee.proxy.door.ProxyHeaders;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. Its requests are taken one at a time, which keeps replies in order.
 *
 * <pre>
 *   bytes -> HttpServerCodec -> RequestQueue -> HttpRouter -> reply
 * </pre>
 */
final class HttpSession extends ChannelInboundHandlerAdapter implements Door.Session {
  private static final Logger LOG = LoggerFactory.getLogger(HttpSession.class);

  /** As in Riak. */
  private static final Duration IDLE_TIME = Duration.ofMinutes(5);

  /** A client that is turned away gets this long to start TLS and send its request. */
  private static final Duration TURN_AWAY_TIME = Duration.ofSeconds(1);

  private final SocketChannel channel;
  private final HttpCaller client;
  private final ClientLimits limits;
  private final BufferBudget budget;
  private final HttpRouter router;
  private final RequestQueue queue;
  private final CompletableFuture<Void> over = new CompletableFuture<>();

  private @Nullable Exchange current;
  private @Nullable Refusal turnedAway;
  private @Nullable Future<?> timer;
  private boolean headBegun;
  private boolean advancing;
  private boolean draining;
  private boolean ended;

  HttpSession(
      SocketChannel channel,
      HttpCaller client,
      ClientLimits limits,
      BufferBudget budget,
      HttpRouter router) {
    this.channel = channel;
    this.client = client;
    this.limits = limits;
    this.budget = budget;
    this.router = router;
    this.queue = new RequestQueue(channel, limits);
    startTimer(IDLE_TIME, this::end);
  }

  /** Goes before the codec, which says nothing until a head is whole. */
  ChannelHandler headTimer() {
    return new ChannelInboundHandlerAdapter() {
      @Override
      public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof ByteBuf && current == null && !headBegun && !ended) {
          headBegun = true;
          startTimer(limits.frameTime(), () -> endWith(HttpError.tooSlow(limits)));
        }
        context.fireChannelRead(message);
      }
    };
  }

  @Override
  public void turnAway(Refusal refusal) {
    turnedAway = refusal;
    headBegun = true;
    startTimer(TURN_AWAY_TIME, () -> endWith(new RefusedException(refusal)));
  }

  @Override
  public boolean isConnected() {
    return channel.isOpen();
  }

  @Override
  public CompletableFuture<Void> over() {
    return over;
  }

  @Override
  public void drain() {
    channel
        .eventLoop()
        .execute(
            () -> {
              draining = true;
              if (current != null) {
                current.makeLast();
              }
              advance();
            });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HAProxyMessage header) {
      ProxyHeaders.apply(header, client);
    } else if (message instanceof HttpObject part) {
      queue.add(part);
    } else {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    queue.wake();
    advance();
  }

  /** A request can finish inside its own start, so this loops and never recurses. */
  private void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    try {
      while (current == null && !ended && (channel.isWritable() || !channel.isActive())) {
        HttpRequest head = queue.nextHead();
        if (head == null) {
          if (client.hasLeft() || (draining && !headBegun)) {
            end();
          }
          return;
        }
        begin(new Exchange(head, client, queue, limits, budget));
      }
    } finally {
      advancing = false;
    }
  }

  private void begin(Exchange exchange) {
    current = exchange;
    headBegun = false;
    stopTimer();
    Refusal refusal = turnedAway;
    if (draining || refusal != null) {
      exchange.makeLast();
    }
    var unused =
        completedFuture(exchange)
            .thenCompose(
                begun ->
                    refusal == null
                        ? router.handle(exchange)
                        : failedFuture(new RefusedException(refusal)))
            .whenComplete(
                (done, failure) -> {
                  try {
                    onEnded(exchange, failure);
                  } catch (RuntimeException bug) {
                    channel.pipeline().fireExceptionCaught(bug);
                  }
                });
  }

  private void onEnded(Exchange exchange, @Nullable Throwable failure) {
    if (failure != null) {
      onFailure(exchange, Failures.unwrap(failure));
    }
    current = null;
    client.onRequestEnded();
    if (exchange.end()) {
      startTimer(IDLE_TIME, this::end);
      advance();
    } else {
      end();
    }
  }

  private void onFailure(Exchange exchange, Throwable failure) {
    FullHttpResponse refusal = exchange.isAnswered() ? null : refusalFor(failure);
    if (refusal != null) {
      exchange.answer(refusal);
      return;
    }
    // Only the end of the connection tells a client that it has had part of a reply.
    exchange.makeLast();
    client.close();
    if (!(failure instanceof CancellationException)) {
      LOG.error("failed on a request of {}", client.address().getHostAddress(), failure);
    }
  }

  /** Null for a failure that is no refusal. */
  private @Nullable FullHttpResponse refusalFor(Throwable failure) {
    if (failure instanceof HttpError error) {
      return Replies.refusal(error.status(), error.refusal(), client.noteRefused(error.refusal()));
    }
    return failure instanceof RefusedException refused
        ? Replies.refusal(refused.refusal(), client.noteRefused(refused.refusal()))
        : null;
  }

  /** For a refusal that belongs to no request. */
  private void endWith(RuntimeException refusal) {
    FullHttpResponse reply = Objects.requireNonNull(refusalFor(refusal));
    HttpUtil.setKeepAlive(reply, false);
    // Around the compressor, which pairs each reply with a request.
    var unused = channel.pipeline().context(ReplyCompressor.class).write(reply);
    end();
  }

  private void end() {
    if (!ended) {
      ended = true;
      stopTimer();
      queue.close();
      client.connections().close();
      client.closeUpstream();
      channel.closeFuture().addListener(closed -> over.complete(null));
      client.hangUp(() -> draining);
    }
  }

  private void startTimer(Duration time, Runnable action) {
    stopTimer();
    timer = channel.eventLoop().schedule(action, time.toNanos(), NANOSECONDS);
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      client.onChanged();
      advance();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      onLeft();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    onLeft();
  }

  private void onLeft() {
    if (channel.isOutputShutdown()) {
      client.close();
    }
    client.onLeft();
    queue.close();
    advance();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof HAProxyProtocolException) {
      // The decoder has closed the connection, so only the log will have this.
      var unused = client.noteRefused(ProxyHeaders.missing());
    } else if (!(cause instanceof IOException || cause instanceof DecoderException)) {
      LOG.warn("closing the connection of {}", client.address().getHostAddress(), cause);
    }
    client.close();
  }
}
