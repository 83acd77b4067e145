package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Queue;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.ClientSession;
import levee.proxy.plan.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * A client's connection to the protocol buffers port. Reading stops while too much is waiting.
 *
 * <pre>
 *   bytes -> FrameReader -> waiting -> RequestRouter -> reply
 * </pre>
 */
final class ProtobufSession extends ClientSession<ProtobufClient> {
  private static final int READ_AHEAD_BYTES = 64 * 1024;

  private final ClientLimits limits;
  private final RequestRouter router;
  private final FrameReader reader;
  private final Queue<Inbound> waiting = new ArrayDeque<>(2);
  private long waitingBytes;

  ProtobufSession(
      ProtobufClient client, ClientLimits limits, BufferBudget budget, RequestRouter router) {
    super(client);
    this.limits = limits;
    this.router = router;
    this.reader = new FrameReader(channel, limits, budget, this::onInbound);
  }

  @Override
  protected void turnAway(Refusal refusal) {
    reader.close();
    onInbound(new Inbound.Fatal(refusal));
  }

  /** Nothing starts until the whole chunk is read, so that StartTLS can see what follows it. */
  @Override
  protected void onRead(Object message) {
    reader.read((ByteBuf) message, !(client.auth() instanceof AuthState.Unauthenticated));
    advance();
  }

  private void onInbound(Inbound inbound) {
    waiting.add(inbound);
    waitingBytes += size(inbound);
    // It can come from a timer, and no read will follow.
    if (inbound instanceof Inbound.Fatal) {
      advance();
    }
  }

  private static int size(Inbound inbound) {
    return inbound instanceof Inbound.Frame frame ? frame.bytes().readableBytes() : 0;
  }

  @Override
  protected void advance() {
    super.advance();
    if (channel.isActive()) {
      reader.setReading(waiting.size() < limits.pipelined() && waitingBytes < READ_AHEAD_BYTES);
    }
  }

  @Override
  protected boolean hasWaitingRequest() {
    return !waiting.isEmpty();
  }

  @Override
  protected boolean hasPartialRequest() {
    return !reader.isIdle();
  }

  @Override
  protected void beginRequest() {
    Inbound inbound = waiting.remove();
    waitingBytes -= size(inbound);
    if (inbound instanceof Inbound.Frame frame) {
      serve(
          () -> router.handle(client, frame.bytes(), waiting.isEmpty() && reader.isIdle()),
          failure -> finish(frame, failure));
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

  /** Even after a failure, the frames that wait are whole, and are carried out. */
  private boolean finish(Inbound.Frame frame, @Nullable Throwable failure) {
    frame.release();
    if (failure != null) {
      abort(failure);
    }
    return true;
  }

  @Override
  protected void closeInput() {
    reader.close();
  }
}
