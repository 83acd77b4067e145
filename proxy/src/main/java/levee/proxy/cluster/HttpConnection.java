package levee.proxy.cluster;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a node's HTTP port, which carries one request at a time. It is used only on its
 * event loop. Its failures say nothing of the node's health, which pings decide: a node may well
 * serve protocol buffers with its HTTP listener off.
 */
public final class HttpConnection extends ChannelInboundHandlerAdapter {
  /** An object's links and indexes come as headers. */
  private static final int MAX_HEADER_BYTES = 1 << 20;

  /** Takes one reply as it arrives. */
  public interface Receiver {
    void onHead(HttpResponse head);

    /** The next bytes of the body, valid only during the call. */
    void onBody(ByteBuf bytes);

    /** No more bytes are waiting for now, and the reply is not complete. */
    void onLull();
  }

  private record Pending(Receiver receiver, CompletableFuture<Boolean> ended) {}

  private final int node;
  private final Channel channel;
  private final ReplyTimeout timeout;
  private @Nullable Pending pending;
  private boolean sent;

  HttpConnection(int node, Channel channel, LongSupplier timeoutNanos) {
    this.node = node;
    this.channel = channel;
    this.timeout =
        new ReplyTimeout(
            channel.eventLoop(),
            timeoutNanos,
            () ->
                fail(
                    NodeException.Kind.TIMED_OUT,
                    "the node did not answer within upstream.reply_timeout"));
    // A node can answer and close before it has read a body. A failed write must not lose that.
    channel.config().setAutoClose(false);
    var config =
        new HttpDecoderConfig()
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setMaxChunkSize(Integer.MAX_VALUE);
    channel.pipeline().addLast(new HttpClientCodec(config, false, false), this);
  }

  public boolean isIdleTo(int wanted) {
    return node == wanted && pending == null && channel.isActive();
  }

  /**
   * Starts a request, whose body is then to be written. Completes after the receiver has had the
   * last byte, or fails with a {@link NodeException}.
   */
  public CompletableFuture<?> begin(HttpRequest head, Receiver receiver) {
    Pending request = new Pending(receiver, new CompletableFuture<>());
    pending = request;
    sent = false;
    var unused = channel.write(head);
    return request.ended();
  }

  /** Completes with whether the node has taken these bytes of the body, and waits for more. */
  public CompletableFuture<Boolean> write(ByteString bytes, boolean last) {
    ByteBuf part = Unpooled.wrappedBuffer(bytes.toByteArray());
    CompletableFuture<Boolean> taken = new CompletableFuture<>();
    sent = last;
    timeout.start();
    channel
        .writeAndFlush(last ? new DefaultLastHttpContent(part) : new DefaultHttpContent(part))
        .addListener(
            done -> {
              boolean more = done.isSuccess() && !last;
              if (more) {
                timeout.stop();
              }
              taken.complete(more);
            });
    return taken;
  }

  /** While paused, the node's socket fills and not Levee's memory. */
  public void setPaused(boolean paused) {
    if (pending != null) {
      channel.config().setAutoRead(!paused);
      if (paused) {
        timeout.stop();
      } else {
        timeout.start();
      }
    }
  }

  /** Fails the request that it carries, if there is one. */
  public void close() {
    fail(NodeException.Kind.CLOSED, "Levee closed its connection to the node");
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      timeout.onBytes();
      if (pending != null
          && message instanceof HttpObject part
          && part.decoderResult().isSuccess()) {
        deliver(part, pending);
      } else {
        fail(NodeException.Kind.BROKEN, "the node's reply is incomplete, or is not HTTP");
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private void deliver(HttpObject part, Pending request) {
    if (part instanceof HttpResponse head) {
      timeout.start();
      request.receiver().onHead(head);
    }
    if (part instanceof HttpContent content && content.content().isReadable()) {
      request.receiver().onBody(content.content());
    }
    if (part instanceof LastHttpContent && request.equals(pending)) {
      pending = null;
      timeout.stop();
      channel.config().setAutoRead(true);
      if (!sent) {
        close();
      }
      request.ended().complete(true);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (pending != null) {
      pending.receiver().onLull();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(NodeException.Kind.BROKEN, "the node closed the connection");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof IOException || cause instanceof DecoderException) {
      fail(NodeException.Kind.BROKEN, "the connection to the node broke");
    } else {
      fail(cause);
    }
  }

  private void fail(NodeException.Kind kind, String message) {
    fail(new NodeException(kind, message, false, null));
  }

  private void fail(Throwable failure) {
    Pending request = pending;
    pending = null;
    timeout.stop();
    var unused = channel.close();
    if (request != null) {
      request.ended().completeExceptionally(failure);
    }
  }
}
