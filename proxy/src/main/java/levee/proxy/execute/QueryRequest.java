package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.function.Supplier;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.Request;

/**
 * A statement as its client sent it.
 *
 * @param frame gives the client's own bytes anew for each try, so that they reach a node untouched
 */
public record QueryRequest(Request.Query query, Supplier<ByteBuf> frame) {
  public Encoding encoding() {
    return query.encoding();
  }

  /** The same statement and cover context, for a node that is asked in this encoding. */
  ByteBuf frameIn(Encoding upstream) {
    if (upstream == encoding()) {
      return frame.get();
    }
    Cover cover = query.cover();
    return QueryFrames.query(
        ByteBufAllocator.DEFAULT, upstream, query.sql(), cover == null ? null : cover.context());
  }
}
