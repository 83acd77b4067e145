package levee.testbed.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import levee.proxy.cluster.Transport;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A closed loop on one thread: each connection sends the script's next request as soon as its last
 * reply has come, and compares every byte of every reply.
 */
final class Load implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** What one run did. Latencies are in nanoseconds. */
  record Run(Duration elapsed, Histogram latencies) {}

  /** A run, and the CPU time that the front took during it. */
  record Metered(Run run, Duration cpu) {}

  private final Transport transport = Transport.start(1);
  private final @Nullable Login login;

  /** A login costs a node more than a whole round does, so these serve round after round. */
  private final Map<InetSocketAddress, List<Channel>> loggedIn = new HashMap<>();

  /** The login is null unless the fronts are secured. */
  Load(@Nullable Login login) {
    this.login = login;
  }

  /** The first call of each connection opens the front's way to the node, and is not counted. */
  Run run(InetSocketAddress front, List<Call> script, int connections, Duration length)
      throws IOException, InterruptedException {
    return meter(new Front("", front, null), script, connections, length).run();
  }

  Metered meter(Front front, List<Call> script, int connections, Duration length)
      throws IOException, InterruptedException {
    var state = new State(script);
    List<Caller> callers = new ArrayList<>();
    try {
      for (int i = 0; i < connections; i++) {
        Channel channel =
            login == null ? connect(front.address()) : secured(login, front.address(), i);
        callers.add(state.callerOn(channel));
      }
      state.go(callers, Duration.ZERO);
      Duration cpuBefore = front.cpu();
      Run run = state.go(callers, length);
      return new Metered(run, front.cpu().minus(cpuBefore));
    } finally {
      if (login == null) {
        callers.forEach(caller -> caller.channel.close().syncUninterruptibly());
      }
    }
  }

  private Channel connect(InetSocketAddress front) throws InterruptedException {
    return new Bootstrap()
        .group(transport.loops())
        .channel(transport.channel())
        .option(
            ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(2048, 2048, 1 << 18))
        .handler(new ChannelInboundHandlerAdapter())
        .connect(front)
        .sync()
        .channel();
  }

  private Channel secured(Login as, InetSocketAddress front, int index)
      throws IOException, InterruptedException {
    List<Channel> channels = loggedIn.computeIfAbsent(front, none -> new ArrayList<>());
    if (index == channels.size()) {
      Channel channel = connect(front);
      callOnce(channel, Login.START_TLS);
      callOnce(channel, as.encrypt(channel));
      channels.add(channel);
    }
    return channels.get(index);
  }

  private void callOnce(Channel channel, Call call) throws IOException, InterruptedException {
    var state = new State(List.of(call));
    state.go(List.of(state.callerOn(channel)), Duration.ZERO);
  }

  /** Shared by a run's connections, on the loop. */
  private final class State {
    private final List<Call> script;
    private final Histogram latencies = new Histogram(PATIENCE.toNanos(), 3);
    private volatile CompletableFuture<Run> ended = new CompletableFuture<>();
    private long startNanos;
    private long lengthNanos;
    private int next;
    private int calling;

    State(List<Call> script) {
      this.script = script;
    }

    Run go(List<Caller> callers, Duration length) throws IOException, InterruptedException {
      ended = new CompletableFuture<>();
      transport
          .loops()
          .execute(
              () -> {
                latencies.reset();
                startNanos = System.nanoTime();
                lengthNanos = length.toNanos();
                calling = callers.size();
                callers.forEach(caller -> caller.send(System.nanoTime()));
              });
      try {
        return ended.get(length.plus(PATIENCE).toNanos(), TimeUnit.NANOSECONDS);
      } catch (ExecutionException | TimeoutException e) {
        throw new IOException("the load failed: " + Objects.requireNonNullElse(e.getCause(), e), e);
      }
    }

    /** It takes the place of the channel's last handler. */
    Caller callerOn(Channel channel) {
      var caller = new Caller(channel, this);
      channel.pipeline().replace(channel.pipeline().last(), null, caller);
      return caller;
    }

    Call nextCall() {
      next = (next + 1) % script.size();
      return script.get(next);
    }

    void onReply(Caller caller, long sentNanos) {
      long nowNanos = System.nanoTime();
      latencies.recordValue(nowNanos - sentNanos);
      if (nowNanos - startNanos < lengthNanos) {
        caller.send(nowNanos);
      } else if (--calling == 0) {
        ended.complete(new Run(Duration.ofNanos(nowNanos - startNanos), latencies));
      }
    }
  }

  private static final class Caller extends SimpleChannelInboundHandler<ByteBuf> {
    private final Channel channel;
    private final State state;
    private ByteBuf expected = Unpooled.EMPTY_BUFFER;
    private int received;
    private long sentNanos;

    Caller(Channel channel, State state) {
      this.channel = channel;
      this.state = state;
    }

    void send(long nowNanos) {
      Call call = state.nextCall();
      expected = call.reply();
      received = 0;
      sentNanos = nowNanos;
      var unused = channel.writeAndFlush(call.request().duplicate(), channel.voidPromise());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf chunk) throws IOException {
      int length = chunk.readableBytes();
      if (received + length > expected.readableBytes()
          || !chunk.nioBuffer().equals(expected.nioBuffer(received, length))) {
        String text = chunk.toString(chunk.readerIndex(), Math.min(length, 400), US_ASCII);
        throw new IOException("a wrong reply: " + text.replaceAll("[^ -~]+", " "));
      }
      received += length;
      if (received == expected.readableBytes()) {
        state.onReply(this, sentNanos);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      state.ended.completeExceptionally(new IOException("a connection was closed"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      state.ended.completeExceptionally(cause);
    }
  }

  @Override
  public void close() {
    transport.close();
  }
}
