package levee.protocol.wire;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.BiConsumer;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Value;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;

/**
 * A view of a put or a delete that finds each row's series and time, and builds nothing else. It is
 * valid for as long as its frame is.
 *
 * <p>A put's cells are in the order of the table's columns: Riak ignores the list of columns that a
 * put may carry. A delete has one row, whose cells are in the order of the local key.
 */
public final class Writes {
  /** Told of each row in turn. */
  @FunctionalInterface
  public interface RowVisitor {
    /**
     * Takes one row.
     *
     * @param series the same instance as for the row before, if the series is the same
     * @param valueBytes the length of each text, plus 8 for a number and 1 for a boolean. In
     *     protobuf, a row about as long as the last one measured of its series is taken to be as
     *     wide
     */
    void onRow(List<Value> series, long timeMs, int valueBytes);
  }

  private static final int MAX_INFLATED_BYTES = 16 << 20;

  private final ByteBuf bytes;
  private final String table;
  private final BiConsumer<RowKeys, RowVisitor> rows;

  private Writes(ByteBuf bytes, ByteString table, BiConsumer<RowKeys, RowVisitor> rows) {
    this.bytes = bytes;
    this.table = table.toStringUtf8();
    this.rows = rows;
  }

  /**
   * Opens the frame of a {@link Request.Put} or a {@link Request.Delete}.
   *
   * @throws MalformedFrameException if it names no table
   */
  public static Writes read(ByteBuf frame) {
    return Frames.code(frame) == MessageCode.TTB ? ttb(frame) : protobuf(frame);
  }

  public String table() {
    return table;
  }

  /**
   * Visits the rows.
   *
   * @param seriesCells the positions in a row of the cells that name its series
   * @param timeCell the position of its time, or -1 to be given 0
   * @throws MalformedFrameException at the first row that Riak would refuse for its key or form
   */
  public void forEachRow(int[] seriesCells, int timeCell, RowVisitor visitor) {
    try {
      rows.accept(new RowKeys(bytes, seriesCells, timeCell), visitor);
    } catch (TermException e) {
      throw new MalformedFrameException(e);
    }
  }

  private static Writes ttb(ByteBuf frame) {
    try {
      TermReader head = Frames.terms(frame, MAX_INFLATED_BYTES);
      head.tuple();
      head.skip();
      ByteString table = head.binary();
      head.skip();
      return new Writes(
          head.buffer(),
          table,
          (keys, visitor) -> new TtbWriteReader(head, keys, visitor).visitPut());
    } catch (TermException e) {
      throw new MalformedFrameException(e);
    }
  }

  private static Writes protobuf(ByteBuf frame) {
    ByteString table = null;
    for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
      if (fields.is(Riak.TsPutReq.TABLE_FIELD_NUMBER)) {
        table = fields.bytes();
      } else {
        fields.passRepeats();
      }
    }
    if (table == null) {
      throw new MalformedFrameException("the write names no table");
    }
    if (Frames.code(frame) == MessageCode.TS_DELETE) {
      return new Writes(
          frame,
          table,
          (keys, visitor) -> new ProtobufWriteReader(frame, keys, visitor).visitDelete());
    }
    return new Writes(
        frame, table, (keys, visitor) -> new ProtobufWriteReader(frame, keys, visitor).visitPut());
  }
}
