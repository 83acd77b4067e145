package levee.proxy.execute;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.function.Supplier;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyFormat;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.Request;
import levee.proxy.dispatch.PricedQuery;

/**
 * A statement as its client sent it.
 *
 * @param frame gives the client's own bytes anew for each try, so that they reach a node untouched
 * @param json whether it came over HTTP. A node is then asked as if it had come in TTB
 */
public record QueryRequest(Request.Query query, Supplier<ByteBuf> frame, boolean json) {
  public QueryRequest(Request.Query query, Supplier<ByteBuf> frame) {
    this(query, frame, false);
  }

  /** A statement whose result is wanted in JSON. */
  public static QueryRequest forJson(ByteString sql) {
    return new QueryRequest(
        Request.Query.ofHttp(sql), PricedQuery.frameOf(Encoding.TTB, sql), true);
  }

  /** See {@link Request.Query#spelledFor}. */
  public QueryRequest spelledFor(RiakVersion version) {
    Request.Query spelled = query.spelledFor(version);
    return new QueryRequest(
        spelled, json ? PricedQuery.frameOf(Encoding.TTB, spelled.sql()) : frame, json);
  }

  ReplyFormat format(Scan scan) {
    return json
        ? new ReplyFormat.Json(scan.version(), Heading.of(scan.shape().columns()))
        : new ReplyFormat.Frame(scan.version(), encoding());
  }

  public Encoding encoding() {
    return query.encoding();
  }

  /** The client's own encoding, unless a node would crash on writing the scan's result in it. */
  Encoding safeEncoding(Scan scan) {
    return NodeCrashes.inProtobuf(scan) ? Encoding.TTB : encoding();
  }

  /** The same statement and cover context, for a node that is asked in this encoding. */
  ByteBuf frameIn(Encoding upstream) {
    return upstream == encoding() ? frame.get() : rebuiltIn(upstream);
  }

  /** As {@link #frameIn}, but never from the client's own bytes. */
  public ByteBuf rebuiltIn(Encoding upstream) {
    Cover cover = query.cover();
    return QueryFrames.query(
        ByteBufAllocator.DEFAULT, upstream, query.sql(), cover == null ? null : cover.context());
  }
}
