package levee.protocol.result;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.TtbRecords;

/**
 * Writes a query's reply row by row, in exactly Riak's bytes. A frame starts with its length, so it
 * comes in two parts: a body to be {@linkplain #drain drained} as it grows, and a head that {@link
 * #finish} gives last. Its buffers are on the heap and need no release.
 */
public final class ReplyWriter implements RowSink {
  private final ReplyFormat format;
  private final ProtobufRows protobufRows = new ProtobufRows();
  private final JsonRows jsonRows = new JsonRows();
  private Heading heading = Heading.NONE;
  private ByteBuf body = Unpooled.buffer();
  private long drainedBytes;
  private int rows;
  private boolean finished;

  public ReplyWriter(RiakVersion version, Encoding encoding) {
    this(new ReplyFormat.Frame(version, encoding));
  }

  public ReplyWriter(ReplyFormat format) {
    this.format = format;
  }

  /** Throws {@link levee.protocol.ttb.TermException} for a row that the encoding cannot carry. */
  @Override
  public void onRow(Heading columns, TermReader row) {
    if (!(format instanceof ReplyFormat.Frame frame)) {
      jsonRows.write(columns.types(), row, rows == 0 ? body : body.writeByte(','));
    } else if (frame.encoding() == Encoding.PROTOBUF) {
      protobufRows.write(columns.types(), row, body);
    } else {
      int start = row.position();
      row.skip();
      body.writeBytes(row.buffer(), start, row.position() - start);
    }
    heading = columns;
    rows++;
  }

  /** Adds a row that was computed here. */
  public void add(Heading columns, List<Term> cells) {
    onRow(columns, Terms.row(format.version(), cells));
  }

  public ReplyFormat format() {
    return format;
  }

  public int rows() {
    return rows;
  }

  /** The size of the body so far, drained or not. */
  public long bodyBytes() {
    return drainedBytes + body.readableBytes();
  }

  public int undrainedBytes() {
    return body.readableBytes();
  }

  /** Hands over the part of the body written since the last call. */
  public ByteBuf drain() {
    ByteBuf part = body;
    drainedBytes += part.readableBytes();
    body = finished ? Unpooled.EMPTY_BUFFER : Unpooled.buffer(part.capacity());
    return part;
  }

  /** Ends the body, whose last part is then to be drained, and returns what goes before it. */
  public ByteBuf finish() {
    finished = true;
    if (format instanceof ReplyFormat.Json json) {
      JsonRows.end(body);
      return jsonRows.head(rows == 0 ? json.heading() : heading);
    }
    ByteBuf head = Unpooled.buffer().writeInt(0);
    if (((ReplyFormat.Frame) format).encoding() == Encoding.PROTOBUF) {
      head.writeByte(MessageCode.TS_QUERY_REPLY);
      head.writeBytes(heading.toProtobuf().build().toByteArray());
      body.writeBytes(Results.queryReplyEnd(format.version()).toByteArray());
    } else {
      TermWriter terms = new TermWriter(head.writeByte(MessageCode.TTB)).version();
      heading.write(terms.tuple(2).atom(TtbRecords.QUERY_REPLY).tuple(3));
      terms.list(rows);
      new TermWriter(body).nil();
    }
    return head.setInt(0, Math.toIntExact(head.writerIndex() - Frames.LENGTH_BYTES + bodyBytes()));
  }
}
