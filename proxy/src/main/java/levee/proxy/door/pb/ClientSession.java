package levee.proxy.door.pb;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyProtocolException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.Door;
import levee.proxy.door.ProxyHeaders;
import levee.proxy.plan.Refusal;
import levee.proxy.query.VerdictLog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. Its requests are taken one at a time, which is what keeps replies in
 * order, whoever makes them.
 *
 * <pre>
 *   bytes -> FrameReader -> waiting -> RequestRouter -> reply
 * </pre>
 *
 * <p>Reading stops while too much is waiting, and nothing starts while the client is not reading.
 * Requests that arrived before the client left are still carried out, as Riak would.
 */
final class ClientSession extends ChannelInboundHandlerAdapter implements Door.Session {
  private static final Logger LOG = LoggerFactory.getLogger(ClientSession.class);
  private static final int READ_AHEAD_BYTES = 64 * 1024;

  private final SocketChannel channel;
  private final ClientLimits limits;
  private final RequestRouter router;
  private final ProtobufClient client;
  private final FrameReader reader;
  private final Queue<Inbound> waiting = new ArrayDeque<>(2);
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private long waitingBytes;
  private boolean busy;
  private boolean advancing;
  private boolean draining;
  private boolean ended;

  ClientSession(
      SocketChannel channel,
      NodeConnections connections,
      ClientLimits limits,
      BufferBudget budget,
      RequestRouter router,
      VerdictLog log) {
    this.channel = channel;
    this.limits = limits;
    this.router = router;
    this.client = new ProtobufClient(channel, connections, router.firstAuthState(), log);
    this.reader = new FrameReader(channel, limits, budget, this::onInbound);
  }

  @Override
  public void turnAway(Refusal refusal) {
    reader.close();
    onInbound(new Inbound.Fatal(refusal));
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
              advance();
            });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HAProxyMessage header) {
      ProxyHeaders.apply(header, client);
      return;
    }
    // Nothing starts until the whole chunk is read, so that StartTLS can see what follows it.
    boolean nested = advancing;
    advancing = true;
    try {
      reader.read((ByteBuf) message, !(client.auth() instanceof AuthState.Unauthenticated));
    } finally {
      advancing = nested;
    }
    advance();
  }

  private void onInbound(Inbound inbound) {
    waiting.add(inbound);
    waitingBytes += size(inbound);
    advance();
  }

  private void onEnded(Inbound.Frame frame, @Nullable Throwable failure) {
    frame.release();
    if (failure != null) {
      // Nobody knows how much of a reply was written, so the connection must end.
      client.close();
      if (!(Failures.unwrap(failure) instanceof CancellationException)) {
        LOG.error("failed on a request of {}", client.address().getHostAddress(), failure);
      }
    }
    client.onRequestEnded();
    busy = false;
    try {
      advance();
    } catch (RuntimeException bug) {
      channel.pipeline().fireExceptionCaught(bug);
    }
  }

  /** A request can finish inside its own start, so this loops and never recurses. */
  private void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    try {
      while (!busy && !waiting.isEmpty() && (channel.isWritable() || !channel.isActive())) {
        Inbound next = waiting.remove();
        waitingBytes -= size(next);
        begin(next);
      }
    } finally {
      advancing = false;
    }
    if (channel.isActive()) {
      reader.setReading(waiting.size() < limits.pipelined() && waitingBytes < READ_AHEAD_BYTES);
    }
    if (!busy && waiting.isEmpty() && (client.hasLeft() || (draining && reader.isIdle()))) {
      end();
    }
  }

  private static int size(Inbound inbound) {
    return inbound instanceof Inbound.Frame frame ? frame.bytes().readableBytes() : 0;
  }

  private void begin(Inbound inbound) {
    if (inbound instanceof Inbound.Frame frame) {
      busy = true;
      CompletableFuture<?> handled;
      try {
        handled = router.handle(client, frame.bytes(), waiting.isEmpty() && reader.isIdle());
      } catch (RuntimeException bug) {
        handled = failedFuture(bug);
      }
      var unused = handled.whenComplete((done, failure) -> onEnded(frame, failure));
    } else if (inbound instanceof Inbound.Skipped skipped) {
      if (client.auth() instanceof AuthState.Unauthenticated state) {
        client.write(state.demand(), Encoding.PROTOBUF);
      } else {
        boolean ttb = skipped.code() == MessageCode.TTB;
        client.refuse(skipped.refusal(), ttb ? Encoding.TTB : Encoding.PROTOBUF);
      }
      channel.flush();
    } else {
      if (inbound instanceof Inbound.Fatal fatal) {
        client.refuse(fatal.refusal(), Encoding.PROTOBUF);
      }
      end();
    }
  }

  private void end() {
    if (!ended) {
      ended = true;
      reader.close();
      client.connections().close();
      channel.closeFuture().addListener(closed -> over.complete(null));
      client.hangUp(() -> draining);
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
    reader.close();
    if (channel.isOutputShutdown()) {
      client.close();
    }
    client.onLeft();
    advance();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof HAProxyProtocolException) {
      // The decoder has closed the connection, so only the log will have this.
      client.refuse(ProxyHeaders.missing(), Encoding.PROTOBUF);
    } else if (!(cause instanceof IOException || cause.getCause() instanceof SSLException)) {
      LOG.warn("closing the connection of {}", client.address().getHostAddress(), cause);
    }
    client.close();
  }
}
