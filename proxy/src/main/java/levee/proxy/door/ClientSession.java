package levee.proxy.door;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyProtocolException;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import levee.proxy.cluster.Failures;
import levee.proxy.plan.Refusal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection, at either door. Its requests are taken one at a time, which keeps
 * replies in order whoever makes them, and none starts while the client is not reading. Those that
 * arrived before the client left are still carried out, as Riak would.
 */
public abstract class ClientSession<C extends Client> extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(ClientSession.class);

  protected final SocketChannel channel;
  protected final C client;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private boolean busy;
  private boolean advancing;
  private boolean draining;
  private boolean ended;

  protected ClientSession(C client) {
    this.channel = client.channel();
    this.client = client;
  }

  /** Answers with one error and ends the connection. */
  protected abstract void turnAway(Refusal refusal);

  /** Takes over what the pipeline has read. */
  protected abstract void onRead(Object message);

  protected abstract boolean hasWaitingRequest();

  /** Whether a request has begun to arrive, and cannot be started yet. */
  protected abstract boolean hasPartialRequest();

  /** Answers the first waiting request at once, or gives it to {@link #serve}. */
  protected abstract void beginRequest();

  /** Drops all bytes to come. */
  protected abstract void closeInput();

  protected void onDrain() {}

  protected void onEnd() {}

  /** Completes once the connection is closed and the last of its requests is dealt with. */
  final CompletableFuture<Void> over() {
    return over;
  }

  /** From any thread: ends the connection as soon as no request is under way. */
  final void drain() {
    channel
        .eventLoop()
        .execute(
            () -> {
              draining = true;
              onDrain();
              advance();
            });
  }

  protected final boolean isDraining() {
    return draining;
  }

  protected final boolean hasEnded() {
    return ended;
  }

  /** A request can finish inside its own start, so this loops and never recurses. */
  protected void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    try {
      while (!busy
          && !ended
          && hasWaitingRequest()
          && (channel.isWritable() || !channel.isActive())) {
        beginRequest();
      }
    } finally {
      advancing = false;
    }
    if (!busy && !hasWaitingRequest() && (client.hasLeft() || (draining && !hasPartialRequest()))) {
      end();
    }
  }

  /**
   * Starts a request, and holds back the others until it has ended.
   *
   * @param finish is given the request's failure, if any, and says whether another may follow
   */
  protected final void serve(
      Supplier<CompletableFuture<?>> request, Predicate<@Nullable Throwable> finish) {
    busy = true;
    var unused =
        completedFuture(request)
            .thenCompose(Supplier::get)
            .whenComplete(
                (done, failure) -> {
                  try {
                    onServed(finish.test(failure == null ? null : Failures.unwrap(failure)));
                  } catch (RuntimeException bug) {
                    channel.pipeline().fireExceptionCaught(bug);
                  }
                });
  }

  private void onServed(boolean mayGoOn) {
    client.onRequestEnded();
    busy = false;
    if (mayGoOn) {
      advance();
    } else {
      end();
    }
  }

  /** Only the end of the connection tells a client that it may have had part of a reply. */
  protected final void abort(Throwable failure) {
    client.close();
    if (!(failure instanceof CancellationException)) {
      LOG.error("failed on a request of {}", client.address().getHostAddress(), failure);
    }
  }

  protected final void end() {
    if (!ended) {
      ended = true;
      closeInput();
      onEnd();
      client.connections().close();
      channel.closeFuture().addListener(closed -> over.complete(null));
      client.hangUp(() -> draining);
    }
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HAProxyMessage header) {
      ProxyHeaders.apply(header, client);
    } else {
      onRead(message);
    }
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      client.onChanged();
      advance();
    }
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      onLeft();
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) {
    onLeft();
  }

  private void onLeft() {
    if (channel.isOutputShutdown()) {
      client.close();
    }
    // First, since closing the input resumes a request that waits for its body.
    client.onLeft();
    closeInput();
    advance();
  }

  /** A broken connection is not worth a log line, nor is a TLS error, which Netty wraps. */
  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof HAProxyProtocolException) {
      // The decoder has closed the connection, so only the log will have this.
      var unused = client.noteRefused(ProxyHeaders.missing());
    } else if (!(cause instanceof IOException || cause.getCause() instanceof SSLException)) {
      LOG.warn("closing the connection of {}", client.address().getHostAddress(), cause);
    }
    client.close();
  }
}
