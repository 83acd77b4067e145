package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Value;
import levee.protocol.ttb.Tag;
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
  private final Consumer<Skim> rows;

  private Writes(ByteBuf bytes, ByteString table, Consumer<Skim> rows) {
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
      rows.accept(new Skim(seriesCells, timeCell, visitor));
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
      ByteBuf bytes = head.buffer();
      int from = head.position();
      return new Writes(
          bytes, table, skim -> skim.ttbRows(new TermReader(bytes, from, bytes.writerIndex())));
    } catch (TermException e) {
      throw new MalformedFrameException(e);
    }
  }

  private static Writes protobuf(ByteBuf frame) {
    ByteString table = null;
    for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
      if (fields.is(Riak.TsPutReq.TABLE_FIELD_NUMBER)) {
        table = fields.bytes();
      }
    }
    if (table == null) {
      throw new MalformedFrameException("the write names no table");
    }
    if (Frames.code(frame) == MessageCode.TS_DELETE) {
      return new Writes(frame, table, skim -> skim.protobufDelete(frame));
    }
    return new Writes(frame, table, skim -> skim.protobufRows(Frames.fields(frame)));
  }

  /**
   * One pass over the rows. A series cell is built only if its bytes differ from the last row's.
   */
  private final class Skim {
    private final ByteBuffer view = bytes.nioBuffer(0, bytes.writerIndex()).slice();
    private final int[] seriesCells;
    private final int timeCell;
    private final RowVisitor visitor;
    private final Value[] values;
    private final int[] starts;
    private final int[] lengths;
    private final int cellsNeeded;
    private List<Value> series = List.of();
    private boolean seriesChanged;
    private long timeMs;

    Skim(int[] seriesCells, int timeCell, RowVisitor visitor) {
      this.seriesCells = seriesCells;
      this.timeCell = timeCell;
      this.visitor = visitor;
      values = new Value[seriesCells.length];
      starts = new int[seriesCells.length];
      lengths = new int[seriesCells.length];
      Arrays.fill(lengths, -1);
      int last = timeCell;
      for (int cell : seriesCells) {
        last = Math.max(last, cell);
      }
      cellsNeeded = last + 1;
    }

    void ttbRows(TermReader terms) {
      for (int count = terms.list(); count > 0; count = terms.list()) {
        for (int row = 0; row < count; row++) {
          ttbRow(terms);
        }
      }
    }

    private void ttbRow(TermReader terms) {
      int cells = terms.tuple();
      int valueBytes = 0;
      for (int cell = 0; cell < cells; cell++) {
        int start = terms.position();
        if (cell == timeCell) {
          timeMs = terms.integer();
          valueBytes += Long.BYTES;
        } else {
          valueBytes += passCell(terms);
        }
        int slot = changedSlot(cell, start, terms.position());
        if (slot >= 0) {
          values[slot] = Cells.fromTerm(new TermReader(bytes, start, terms.position()).term());
        }
      }
      endRow(cells, valueBytes);
    }

    private static int passCell(TermReader terms) {
      int tag = terms.peek();
      if (tag == Tag.BINARY) {
        return terms.passBinary();
      }
      terms.skip();
      return switch (tag) {
        case Tag.NIL -> 0;
        case Tag.ATOM, Tag.SMALL_ATOM, Tag.UTF8_ATOM, Tag.SMALL_UTF8_ATOM -> 1;
        default -> Long.BYTES;
      };
    }

    void protobufRows(FieldReader put) {
      int measuredLength = 0;
      int valueBytes = 0;
      while (put.next()) {
        if (put.is(Riak.TsPutReq.ROWS_FIELD_NUMBER)) {
          int cells = readKey(put.message(), Riak.TsRow.CELLS_FIELD_NUMBER);
          if (seriesChanged || 8L * Math.abs(put.length() - measuredLength) >= measuredLength) {
            measuredLength = put.length();
            valueBytes = measure(put.message(), Riak.TsRow.CELLS_FIELD_NUMBER);
          }
          endRow(cells, valueBytes);
        }
      }
    }

    void protobufDelete(ByteBuf frame) {
      int key = Riak.TsDelReq.KEY_FIELD_NUMBER;
      endRow(readKey(Frames.fields(frame), key), measure(Frames.fields(frame), key));
    }

    /** Reads a row no further than its series and time, and returns how many cells that took. */
    private int readKey(FieldReader row, int cellField) {
      int cells = 0;
      while (cells < cellsNeeded && row.next()) {
        if (row.is(cellField)) {
          int slot = changedSlot(cells, row.position() - row.length(), row.position());
          if (slot >= 0) {
            values[slot] = Cells.parse(row.bytes());
          }
          if (cells++ == timeCell) {
            passCell(row.message(), true);
          }
        }
      }
      return cells;
    }

    private int measure(FieldReader row, int cellField) {
      int valueBytes = 0;
      while (row.next()) {
        valueBytes += row.is(cellField) ? passCell(row.message(), false) : 0;
      }
      return valueBytes;
    }

    private int passCell(FieldReader cell, boolean isTime) {
      int valueBytes = 0;
      boolean integer = false;
      while (cell.next()) {
        if (cell.is(Riak.TsCell.VARCHAR_VALUE_FIELD_NUMBER)) {
          valueBytes = cell.length();
        } else if (cell.is(Riak.TsCell.BOOLEAN_VALUE_FIELD_NUMBER)) {
          valueBytes = 1;
        } else if (cell.is(Riak.TsCell.DOUBLE_VALUE_FIELD_NUMBER)) {
          valueBytes = Double.BYTES;
        } else if (cell.is(Riak.TsCell.TIMESTAMP_VALUE_FIELD_NUMBER)
            || cell.is(Riak.TsCell.SINT64_VALUE_FIELD_NUMBER)) {
          valueBytes = Long.BYTES;
          integer = true;
          timeMs = isTime ? CodedInputStream.decodeZigZag64(cell.number()) : timeMs;
        }
      }
      if (isTime && !integer) {
        throw new MalformedFrameException("a row's time is not an integer");
      }
      return valueBytes;
    }

    /** The cell's place in the series, if it has one and differs from the last row's; else -1. */
    private int changedSlot(int cell, int start, int end) {
      for (int slot = 0; slot < seriesCells.length; slot++) {
        if (seriesCells[slot] == cell) {
          int length = end - start;
          if (length == lengths[slot] && same(start, starts[slot], length)) {
            return -1;
          }
          starts[slot] = start;
          lengths[slot] = length;
          seriesChanged = true;
          return slot;
        }
      }
      return -1;
    }

    private boolean same(int one, int other, int length) {
      int i = 0;
      while (i + Long.BYTES <= length && view.getLong(one + i) == view.getLong(other + i)) {
        i += Long.BYTES;
      }
      while (i < length && view.get(one + i) == view.get(other + i)) {
        i++;
      }
      return i == length;
    }

    private void endRow(int cells, int valueBytes) {
      if (cells < cellsNeeded) {
        throw new MalformedFrameException("a row has too few cells to hold its key");
      }
      if (seriesChanged) {
        series = List.of(values);
        seriesChanged = false;
      }
      visitor.onRow(series, timeMs, valueBytes);
    }
  }
}
