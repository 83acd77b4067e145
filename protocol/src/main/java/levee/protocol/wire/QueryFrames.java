package levee.protocol.wire;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import levee.protocol.pb.Riak;
import levee.protocol.ttb.Term;
import org.jspecify.annotations.Nullable;

/** Query requests, as the official clients write them. */
public final class QueryFrames {
  private QueryFrames() {}

  public static ByteBuf query(ByteBufAllocator allocator, Encoding encoding, ByteString sql) {
    return query(allocator, encoding, sql, null);
  }

  public static ByteBuf query(
      ByteBufAllocator allocator,
      Encoding encoding,
      ByteString sql,
      @Nullable ByteString coverContext) {
    if (encoding == Encoding.TTB) {
      Term cover = coverContext == null ? Term.UNDEFINED : new Term.Binary(coverContext);
      return Frames.ttb(
          allocator,
          terms -> {
            terms.tuple(4).atom("tsqueryreq");
            terms.tuple(3).atom("tsinterpolation").binary(sql).nil();
            terms.term(Term.FALSE).term(cover);
          });
    }
    Riak.TsQueryReq.Builder request =
        Riak.TsQueryReq.newBuilder().setQuery(Riak.TsInterpolation.newBuilder().setBase(sql));
    if (coverContext != null) {
      request.setCoverContext(coverContext);
    }
    return Frames.protobuf(allocator, MessageCode.TS_QUERY, request.build());
  }
}
