package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;

/** Gathers a small reply that Levee must read itself, in the heap, where it needs no release. */
public final class WholeReply implements ReplyReceiver {
  private static final int MAX_BYTES = 16_000_000;

  private final ByteArrayOutputStream gathered = new ByteArrayOutputStream();

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    if (gathered.size() <= MAX_BYTES) {
      gathered.writeBytes(ByteBufUtil.getBytes(chunk));
    }
    chunk.release();
  }

  /**
   * The reply that has ended with this summary.
   *
   * @throws CompletionException of a {@link RiakException} if it is an error, and of an IOException
   *     if it is too large
   */
  public ByteBuf frame(ReplySummary summary) {
    RiakError error = summary.error();
    if (error != null) {
      throw new CompletionException(new RiakException(error));
    }
    if (summary.bytes() > MAX_BYTES) {
      throw new CompletionException(new IOException("the reply is over " + MAX_BYTES + " bytes"));
    }
    return Unpooled.wrappedBuffer(gathered.toByteArray());
  }
}
