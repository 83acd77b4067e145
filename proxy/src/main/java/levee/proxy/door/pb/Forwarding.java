package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.ByteToMessageDecoder;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.ReplyReceiver;
import levee.proxy.cluster.Topology;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * An exchange that sends its frame to a node and the node's bytes to the client.
 *
 * <p>A small reply is held until it is whole, so that the request can be tried again if the
 * connection breaks. A large one, or a stream, passes chunk by chunk, and the node is read only as
 * fast as the client reads.
 */
abstract class Forwarding extends Exchange implements ReplyReceiver {
  static final int HOLD_BYTES = 64 * 1024;

  /** A node can answer pings and still turn new connections away. */
  private static final int MAX_UNSENT_TRIES = 4;

  private final DoorMetrics metrics;
  private int node = Topology.NONE;
  private @Nullable ByteBuf held;
  private boolean passing;
  private int unsentTries;
  private boolean resent;

  Forwarding(Client client, Inbound.Frame frame, Request request, DoorMetrics metrics) {
    super(client, frame, request);
    this.metrics = metrics;
  }

  /** Finds a node, if possible not the avoided one, and calls {@link #sendTo}. */
  abstract void route(int avoided);

  abstract Resend resend();

  /** The reply is complete. Whatever is held is written unless this deals with it otherwise. */
  void onReply(ReplySummary summary) {
    deliver();
  }

  /** The reply is too large to hold. Its first bytes are about to reach the client. */
  void onPassing() {}

  /** No byte has reached the client. Returns a refusal if the request must not be tried again. */
  @Nullable Refusal onLost(NodeException failure) {
    return null;
  }

  int holdBytes() {
    return request.replyKind() == ReplyKind.STREAM ? 0 : HOLD_BYTES;
  }

  @Override
  void start() {
    route(Topology.NONE);
  }

  final void sendToHome(int avoided) {
    int home = client.link().home(avoided);
    if (home != Topology.NONE) {
      sendTo(home);
    } else {
      when(client.link().awaitHome(avoided), this::sendTo, outage -> refuse(noNode()));
    }
  }

  final void sendTo(int node) {
    sendingTo(node);
    client.link().send(node, frame().retainedDuplicate(), request.replyKind(), this);
  }

  /** For a subclass that sends by other means, and reports failure to {@link #onFailure}. */
  final void sendingTo(int node) {
    this.node = node;
  }

  final boolean wasResent() {
    return resent;
  }

  /** The whole reply, or null if it was too large to hold. It stays this exchange's. */
  final @Nullable ByteBuf held() {
    return held;
  }

  final void deliver() {
    writeHeld();
    finish();
  }

  final void deliverAndClose() {
    writeHeld();
    drop();
  }

  final void deliverInstead(ByteBuf reply) {
    discardHeld();
    client.write(reply);
    finish();
  }

  @Override
  public final void onChunk(ByteBuf chunk) {
    if (!passing) {
      if ((held == null ? 0 : held.readableBytes()) + chunk.readableBytes() <= holdBytes()) {
        held =
            held == null
                ? chunk
                : ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(chunk.alloc(), held, chunk);
        return;
      }
      passing = true;
      onPassing();
      writeHeld();
    }
    client.write(chunk);
    if (!client.channel().isActive()) {
      client.link().hangUp();
    } else if (!client.channel().isWritable() && !client.channel().flush().isWritable()) {
      client.link().pause();
    }
  }

  @Override
  public final void onLull() {
    if (passing) {
      client.channel().flush();
    }
  }

  @Override
  final void onWritable() {
    if (passing) {
      client.link().resume();
    }
  }

  /** Hanging up on a node cancels nothing, so a reply that has not begun is still waited for. */
  @Override
  void onClientLeft() {
    if (passing && !client.channel().isActive()) {
      client.link().hangUp();
    }
  }

  @Override
  public final void onEnd(ReplySummary summary) {
    try {
      onReply(summary);
    } catch (RuntimeException e) {
      onFault(e);
    }
  }

  @Override
  public final void onFailure(NodeException failure) {
    discardHeld();
    if (passing) {
      if (failure.insideFrame() || !client.channel().isActive()) {
        drop();
      } else {
        refuse(lost(failure, "the reply is incomplete"));
      }
      return;
    }
    Refusal refusal = onLost(failure);
    if (refusal == null) {
      refusal = objectionToRetry(failure);
    }
    if (refusal != null) {
      refuse(refusal);
    } else if (!client.channel().isActive()) {
      drop();
    } else {
      metrics.onRetry(failure.kind());
      route(node);
    }
  }

  private @Nullable Refusal objectionToRetry(NodeException failure) {
    if (failure.kind() == NodeException.Kind.UNSENT) {
      return ++unsentTries < MAX_UNSENT_TRIES ? null : noNode();
    }
    // After silence the first try may still be running, and could land after the second.
    if (resent || failure.kind() == NodeException.Kind.ABANDONED || resend() == Resend.NEVER) {
      return lost(failure, "the request was not sent again, and its outcome is unknown");
    }
    resent = true;
    return null;
  }

  static Refusal lost(NodeException failure, String consequence) {
    return Refusal.of(RefusalReason.CONNECTION_LOST, failure.getMessage() + "; " + consequence);
  }

  private Refusal noNode() {
    String fate = resent ? "the outcome of a first try is unknown" : "the request was not sent";
    return Refusal.of(RefusalReason.NO_NODE, "no node is available; " + fate + ". Retry in 5 s.");
  }

  private void writeHeld() {
    if (held != null) {
      client.write(held);
      held = null;
    }
  }

  private void discardHeld() {
    if (held != null) {
      held.release();
      held = null;
    }
  }

  @Override
  void onFinished() {
    discardHeld();
  }
}
