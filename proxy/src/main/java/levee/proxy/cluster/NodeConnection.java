package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplyScanner;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a node, carrying one request at a time. Riak works through a connection's
 * requests in turn anyway, and mixes up or refuses those that arrive behind a stream.
 */
final class NodeConnection extends ChannelInboundHandlerAdapter {
  /** How Riak begins the error that it sends just before closing a crashed connection. */
  private static final String CRASH = "Error processing ";

  /** Later queries shrink a heap of this size in Riak. A larger one stays until it is closed. */
  private static final long MAX_SHRINKING_BYTES = 1_600_000;

  /** What any statement leaves there. The estimate moves in such steps, and so seldom. */
  private static final long MIN_KEPT_BYTES = 260_000;

  private static final long KEPT_PER_SQL_BYTE = 35;

  private final class Call implements ReplyReceiver.Flow {
    final ReplyKind kind;
    final boolean ttb;
    final int requestBytes;
    final ReplyScanner scanner;
    final ReplyReceiver receiver;
    final CompletableFuture<ReplySummary> ended = new CompletableFuture<>();

    Call(ReplyKind kind, ByteBuf request, ReplyReceiver receiver) {
      this.kind = kind;
      this.ttb = Frames.code(request) == MessageCode.TTB;
      this.requestBytes = request.readableBytes();
      this.scanner = new ReplyScanner(kind);
      this.receiver = receiver;
    }

    @Override
    public void setPaused(boolean paused) {
      if (equals(call)) {
        channel.config().setAutoRead(!paused);
        if (paused) {
          timeout.stop();
        } else {
          timeout.start();
        }
      }
    }

    @Override
    public void abandon() {
      if (equals(call)) {
        close();
      }
    }
  }

  private final int node;
  private final Supplier<RiakVersion> version;
  private final Channel channel;
  private final Runnable onNetworkError;
  private final LongConsumer onKeptChange;
  private final ReplyTimeout timeout;
  private final LateFlush flush;
  private @Nullable Call call;
  private long keptBytes;

  NodeConnection(
      int node,
      Supplier<RiakVersion> version,
      Channel channel,
      LongSupplier timeoutNanos,
      Runnable onNetworkError,
      LongConsumer onKeptChange) {
    this.node = node;
    this.version = version;
    this.channel = channel;
    this.flush = new LateFlush(channel);
    this.onNetworkError = onNetworkError;
    this.onKeptChange = onKeptChange;
    this.timeout = new ReplyTimeout(channel.eventLoop(), timeoutNanos, this::onTimeout);
  }

  int node() {
    return node;
  }

  Channel channel() {
    return channel;
  }

  boolean isIdle() {
    return call == null && channel.isActive();
  }

  /** Whether it is open, and has carried a statement. */
  boolean keepsMemory() {
    return keptBytes > 0;
  }

  /** Whether it keeps more of the node's memory than later statements will free. */
  boolean isBloated() {
    return keptBytes > MAX_SHRINKING_BYTES;
  }

  /** Takes over the request. Completes after the last chunk, or with a {@link NodeException}. */
  CompletableFuture<ReplySummary> send(ByteBuf request, ReplyKind kind, ReplyReceiver receiver) {
    if (!isIdle()) {
      request.release();
      return failedFuture(NodeException.unsent("the node closed the connection", null));
    }
    Call started = new Call(kind, request, receiver);
    call = started;
    timeout.start();
    var unused = channel.write(request, channel.voidPromise());
    flush.request();
    return started.ended;
  }

  /** Sends a request whose reply is one small frame; see {@link WholeReply#frame}. */
  CompletableFuture<ByteBuf> ask(ByteBuf request) {
    return ask(request, ReplyKind.SINGLE);
  }

  CompletableFuture<ByteBuf> ask(ByteBuf request, ReplyKind kind) {
    WholeReply reply = new WholeReply();
    return send(request, kind, reply).thenApply(reply::frame);
  }

  void close() {
    fail(NodeException.Kind.CLOSED, "Levee closed the connection", null);
  }

  void closeWhenIdle() {
    if (call == null) {
      close();
    } else {
      var unused = call.ended.whenComplete((reply, failure) -> closeWhenIdle());
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf chunk = (ByteBuf) message;
    Call current = call;
    if (current == null) {
      chunk.release();
      var unused = channel.close();
      return;
    }
    int length;
    try {
      length = current.scanner.scan(chunk);
    } catch (MalformedFrameException e) {
      chunk.release();
      onBroken("the node sent something that is not a Riak reply", e);
      return;
    }
    timeout.onBytes();
    boolean surplus = length < chunk.readableBytes();
    chunk.writerIndex(chunk.readerIndex() + length);
    ReplySummary summary = current.scanner.complete() ? current.scanner.summary() : null;
    if (summary != null) {
      call = null;
      timeout.stop();
      if (surplus || isSpoiledBy(current, summary)) {
        var unused = channel.close();
      } else {
        channel.config().setAutoRead(true);
        noteKept(current, summary);
      }
    }
    try {
      current.receiver.onChunk(chunk, current);
    } catch (RuntimeException bug) {
      call = null;
      close();
      current.ended.completeExceptionally(bug);
    }
    if (summary != null) {
      current.ended.complete(summary);
    }
  }

  /**
   * After a 1013 the late result would answer the next query, a stream that failed may not have
   * stopped, and after a crash the node is about to close.
   */
  private static boolean isSpoiledBy(Call call, ReplySummary summary) {
    RiakError error = summary.error();
    return error != null
        && (summary.timedOut()
            || call.kind == ReplyKind.STREAM
            || error.message().startsWith(CRASH));
  }

  private void noteKept(Call ended, ReplySummary summary) {
    if (ended.kind == ReplyKind.QUERY) {
      long bytes = Math.max(keptAfter(summary, ended.ttb), KEPT_PER_SQL_BYTE * ended.requestBytes);
      long rounded = (bytes / MIN_KEPT_BYTES + 1) * MIN_KEPT_BYTES;
      setKept(isBloated() ? Math.max(keptBytes, rounded) : rounded);
    }
  }

  /** What the connection's process in Riak keeps after a query's reply. */
  private long keptAfter(ReplySummary reply, boolean ttb) {
    return switch (version.get()) {
      case TS_1_5 -> reply.bytes() * (ttb ? 4 : 50);
      case TS_3_0 -> Math.max(reply.bytes() * (ttb ? 10 : 55), reply.rows() * (ttb ? 140 : 560));
    };
  }

  private void setKept(long bytes) {
    if (bytes != keptBytes) {
      onKeptChange.accept(bytes - keptBytes);
      keptBytes = bytes;
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (call != null) {
      call.receiver.onLull();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    onBroken("the node closed the connection", null);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    onBroken("the connection to the node broke", cause);
  }

  private void onBroken(String what, @Nullable Throwable cause) {
    try {
      if (call != null) {
        onNetworkError.run();
      }
    } finally {
      fail(NodeException.Kind.BROKEN, what, cause);
    }
  }

  void onTimeout() {
    fail(NodeException.Kind.TIMED_OUT, "the node stopped answering", null);
  }

  private void fail(NodeException.Kind kind, String what, @Nullable Throwable cause) {
    Call failed = call;
    call = null;
    timeout.stop();
    setKept(0);
    var unused = channel.close();
    if (failed != null) {
      failed.ended.completeExceptionally(
          new NodeException(kind, what, !failed.scanner.betweenFrames(), cause));
    }
  }
}
