package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.MalformedFrameException;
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

  private record Call(ReplyKind kind, ReplyScanner scanner, ReplyReceiver receiver) {}

  private final Channel channel;
  private final Runnable onNetworkError;
  private final ReplyTimeout silence;
  private final LateFlush flush;
  private @Nullable Call call;

  NodeConnection(Channel channel, ReplyTimeout.Patience patience, Runnable onNetworkError) {
    this.channel = channel;
    this.flush = new LateFlush(channel);
    this.onNetworkError = onNetworkError;
    this.silence = new ReplyTimeout(channel.eventLoop(), patience, this::onSilence);
  }

  Channel channel() {
    return channel;
  }

  /** Takes over the request, and releases it. */
  void send(ByteBuf request, ReplyKind kind, ReplyReceiver receiver) {
    if (call != null) {
      request.release();
      throw new IllegalStateException("the connection already carries a request");
    }
    if (!channel.isActive()) {
      request.release();
      receiver.onFailure(NodeException.unsent("the node closed the connection", null));
      return;
    }
    call = new Call(kind, new ReplyScanner(kind), receiver);
    silence.listen();
    var unused = channel.write(request, channel.voidPromise());
    flush.request();
  }

  /** Sends a request whose reply is one small frame; see {@link WholeReply#frame}. */
  CompletableFuture<ByteBuf> ask(ByteBuf request) {
    WholeReply reply = new WholeReply();
    send(request, ReplyKind.SINGLE, reply);
    return reply.frame();
  }

  /** Stops or resumes reading the present reply. The reply's end resumes it too. */
  void setPaused(boolean paused) {
    if (call != null) {
      channel.config().setAutoRead(!paused);
      if (paused) {
        silence.ignore();
      } else {
        silence.listen();
      }
    }
  }

  void close() {
    fail(NodeException.Kind.ABANDONED, "Levee closed the connection", null);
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
      length = current.scanner().scan(chunk);
    } catch (MalformedFrameException e) {
      chunk.release();
      onBroken("the node sent something that is not a Riak reply", e);
      return;
    }
    silence.onSound();
    boolean surplus = length < chunk.readableBytes();
    chunk.writerIndex(chunk.readerIndex() + length);
    if (!current.scanner().complete()) {
      current.receiver().onChunk(chunk);
      return;
    }
    call = null;
    silence.ignore();
    ReplySummary summary = current.scanner().summary();
    if (surplus || spoils(current.kind(), summary)) {
      var unused = channel.close();
    } else {
      channel.config().setAutoRead(true);
    }
    current.receiver().onChunk(chunk);
    current.receiver().onEnd(summary);
  }

  /**
   * After a 1013 the late result would answer the next query, a stream that failed may not have
   * stopped, and after a crash the node is about to close.
   */
  private static boolean spoils(ReplyKind kind, ReplySummary summary) {
    RiakError error = summary.error();
    return error != null
        && (summary.timedOut() || kind == ReplyKind.STREAM || error.message().startsWith(CRASH));
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (call != null) {
      call.receiver().onLull();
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
    if (call != null) {
      onNetworkError.run();
    }
    fail(NodeException.Kind.BROKEN, what, cause);
  }

  private void onSilence() {
    fail(NodeException.Kind.ABANDONED, "the node stopped answering", null);
  }

  private void fail(NodeException.Kind kind, String what, @Nullable Throwable cause) {
    Call failed = call;
    call = null;
    silence.ignore();
    var unused = channel.close();
    if (failed != null) {
      failed
          .receiver()
          .onFailure(new NodeException(kind, what, !failed.scanner().betweenFrames(), cause));
    }
  }
}
