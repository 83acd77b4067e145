package levee.proxy.door.http;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Future;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.ClientSession;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/**
 * A client's connection to the HTTP port.
 *
 * <pre>
 *   bytes -> HttpServerCodec -> RequestQueue -> HttpRouter -> reply
 * </pre>
 */
final class HttpSession extends ClientSession<HttpCaller> {
  /** As in Riak. */
  private static final Duration IDLE_TIME = Duration.ofMinutes(5);

  /** A client that is turned away gets this long to start TLS and send its request. */
  private static final Duration TURN_AWAY_TIME = Duration.ofSeconds(1);

  private final ClientLimits limits;
  private final BufferBudget budget;
  private final HttpRouter router;
  private final RequestQueue queue;

  private @Nullable Exchange current;
  private @Nullable Refusal turnedAway;
  private @Nullable Future<?> timer;
  private boolean headBegun;

  HttpSession(HttpCaller client, ClientLimits limits, BufferBudget budget, HttpRouter router) {
    super(client);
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
        if (message instanceof ByteBuf && current == null && !headBegun && !hasEnded()) {
          headBegun = true;
          startTimer(limits.frameTime(), () -> endWith(HttpError.tooSlow(limits)));
        }
        context.fireChannelRead(message);
      }
    };
  }

  @Override
  protected void turnAway(Refusal refusal) {
    turnedAway = refusal;
    headBegun = true;
    startTimer(TURN_AWAY_TIME, () -> endWith(new RefusedException(refusal)));
  }

  @Override
  protected void onRead(Object message) {
    if (message instanceof HttpObject part) {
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

  @Override
  protected boolean hasWaitingRequest() {
    return queue.hasHead();
  }

  @Override
  protected boolean hasPartialRequest() {
    return headBegun;
  }

  @Override
  protected void beginRequest() {
    var exchange = new Exchange(queue.takeHead(), client, queue, limits, budget);
    current = exchange;
    headBegun = false;
    stopTimer();
    Refusal refusal = turnedAway;
    if (isDraining() || refusal != null) {
      exchange.makeLast();
    }
    serve(
        () ->
            refusal == null ? router.handle(exchange) : failedFuture(new RefusedException(refusal)),
        failure -> finish(exchange, failure));
  }

  private boolean finish(Exchange exchange, @Nullable Throwable failure) {
    if (failure != null) {
      FullHttpResponse refusal = exchange.isAnswered() ? null : refusalFor(failure);
      if (refusal != null) {
        exchange.answer(refusal);
      } else {
        exchange.makeLast();
        abort(failure);
      }
    }
    current = null;
    startTimer(IDLE_TIME, this::end);
    return exchange.end();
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

  @Override
  protected void closeInput() {
    queue.close();
  }

  @Override
  protected void onDrain() {
    if (current != null) {
      current.makeLast();
    }
  }

  @Override
  protected void onEnd() {
    stopTimer();
    client.closeUpstream();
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
}
