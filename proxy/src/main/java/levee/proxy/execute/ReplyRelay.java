package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a node's bytes to the sink untouched. A small reply is held until it is whole, so that its
 * request can be tried again, or its reply replaced. A large one, or a stream, passes chunk by
 * chunk, and the node is read only as fast as the sink.
 */
public final class ReplyRelay implements PendingReply {
  private static final int SMALL_BYTES = 64 * 1024;

  /** A coverage plan of Riak's most, 10,000 quanta, is about 2.5 MB. */
  private static final int WHOLE_BYTES = 16_000_000;

  /** How much of a reply is held back. */
  public enum Hold {
    NOTHING,
    SMALL,
    /** All of it, since it must be read first. One that is too large for that is abandoned. */
    WHOLE
  }

  private final ResultSink sink;
  private final Hold hold;
  private @Nullable ByteBuf held;
  private boolean passing;

  ReplyRelay(ResultSink sink, Hold hold) {
    this.sink = sink;
    this.hold = hold;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    if (!passing) {
      int bytes = (held == null ? 0 : held.readableBytes()) + chunk.readableBytes();
      if (hold != Hold.NOTHING && bytes <= (hold == Hold.SMALL ? SMALL_BYTES : WHOLE_BYTES)) {
        held =
            held == null
                ? chunk
                : ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(chunk.alloc(), held, chunk);
        return;
      }
      if (hold == Hold.WHOLE) {
        chunk.release();
        throw new RefusedException(
            RefusalReason.BAD_REPLY, "the node's reply is too large to be read");
      }
      passing = true;
      sink.onChange(() -> pace(flow));
      deliver();
    }
    sink.write(chunk);
    if (!sink.isWritable()) {
      sink.flush();
      pace(flow);
    }
  }

  private void pace(Flow flow) {
    if (sink.isOpen()) {
      flow.setPaused(!sink.isWritable());
    } else {
      flow.abandon();
    }
  }

  @Override
  public void onLull() {
    if (passing) {
      sink.flush();
    }
  }

  /** The whole reply, or null if it was too large to hold. It stays this relay's. */
  public @Nullable ByteBuf held() {
    return held;
  }

  /** Takes over a reply that is to go in place of the held one. */
  public void replace(ByteBuf reply) {
    discard();
    held = reply;
  }

  /** Writes whatever is held, unless the request has failed. */
  void end(@Nullable Throwable failure) {
    if (failure == null) {
      deliver();
    } else {
      discard();
    }
  }

  /** Writes whatever is held. */
  public void deliver() {
    if (held != null) {
      sink.write(held);
      held = null;
    }
  }

  @Override
  public CompletableFuture<?> finish(ReplySummary summary) {
    deliver();
    return completedFuture(null);
  }

  @Override
  public void discard() {
    if (held != null) {
      held.release();
      held = null;
    }
  }

  /**
   * Forgets a reply that broke off, so that the request can be tried again.
   *
   * @throws RefusedException if the sink has had whole frames of it
   * @throws CancellationException if it has had part of a frame, which nothing may follow
   */
  @Override
  public void reset(NodeException failure) {
    discard();
    if (passing) {
      throw failure.insideFrame() || !sink.isOpen()
          ? new CancellationException()
          : Retries.lost(failure, "the reply is incomplete");
    }
  }
}
