package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;

/** Gathers a small reply that Levee must read itself, in the heap, where it needs no release. */
public final class WholeReply implements ReplyReceiver {
  private static final int MAX_BYTES = 16_000_000;

  private final ByteArrayOutputStream gathered = new ByteArrayOutputStream();
  private final CompletableFuture<ByteBuf> frame = new CompletableFuture<>();

  /** Fails with a {@link RiakException} if the reply is an error, else with an IOException. */
  public CompletableFuture<ByteBuf> frame() {
    return frame;
  }

  @Override
  public void onChunk(ByteBuf chunk) {
    if (gathered.size() <= MAX_BYTES) {
      gathered.writeBytes(ByteBufUtil.getBytes(chunk));
    }
    chunk.release();
  }

  @Override
  public void onEnd(ReplySummary summary) {
    RiakError error = summary.error();
    if (error != null) {
      frame.completeExceptionally(new RiakException(error));
    } else if (summary.bytes() > MAX_BYTES) {
      frame.completeExceptionally(new IOException("the reply is over " + MAX_BYTES + " bytes"));
    } else {
      frame.complete(Unpooled.wrappedBuffer(gathered.toByteArray()));
    }
  }

  @Override
  public void onFailure(NodeException failure) {
    frame.completeExceptionally(failure);
  }
}
