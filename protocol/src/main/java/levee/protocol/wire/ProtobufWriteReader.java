package levee.protocol.wire;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Value;

/** One pass over the rows of a put or a delete in protobuf. */
final class ProtobufWriteReader {
  /** Set in each byte of a number but its last. */
  private static final int CONTINUES = 0x80;

  private static final int ROW_TAG =
      (Riak.TsPutReq.ROWS_FIELD_NUMBER << 3) | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private final ByteBuf frame;
  private final RowKeys keys;
  private final Writes.RowVisitor visitor;
  private long timeMs;
  private int digitsStart;
  private int digits;

  ProtobufWriteReader(ByteBuf frame, RowKeys keys, Writes.RowVisitor visitor) {
    this.frame = frame;
    this.keys = keys;
    this.visitor = visitor;
  }

  void visitPut() {
    FieldReader put = Frames.fields(frame);
    KeyPattern pattern = new KeyPattern(put.view());
    int measuredLength = 0;
    int valueBytes = 0;
    while (put.next()) {
      if (!put.is(Riak.TsPutReq.ROWS_FIELD_NUMBER)) {
        continue;
      }
      int length = put.length();
      int start = put.position() - length;
      boolean another = false;
      if (pattern.fits(start) && pattern.length() <= length) {
        timeMs = time(pattern.digits(start));
      } else {
        FieldReader row = put.message();
        another = readKey(row, Riak.TsRow.CELLS_FIELD_NUMBER);
        if (another) {
          pattern.clear();
        } else {
          pattern.set(start, row.position(), digitsStart, digits, CONTINUES);
        }
      }
      if (another || 8L * Math.abs(length - measuredLength) >= measuredLength) {
        measuredLength = length;
        valueBytes = measure(put.message(), Riak.TsRow.CELLS_FIELD_NUMBER);
      }
      visitor.onRow(keys.series(), timeMs, valueBytes);
      put.moveTo(visitAlike(put.view(), put.position(), pattern, measuredLength, valueBytes));
    }
  }

  /** Takes the short rows that need neither decoding nor measuring, and returns where they end. */
  private int visitAlike(
      ByteBuffer view, int from, KeyPattern pattern, int measuredLength, int valueBytes) {
    int leeway = (measuredLength - 1) / 8;
    int shortest = Math.max(pattern.length(), measuredLength - leeway);
    int longest = measuredLength + leeway;
    List<Value> series = keys.series();
    int at = from;
    while (pattern.fits(at + 2)) {
      int head = view.getShort(at);
      int length = head >> 8;
      if ((byte) head != ROW_TAG
          || length < shortest
          || length > Math.min(longest, view.limit() - at - 2)) {
        break;
      }
      visitor.onRow(series, time(pattern.digits(at + 2)), valueBytes);
      at += 2 + length;
    }
    return at;
  }

  void visitDelete() {
    int key = Riak.TsDelReq.KEY_FIELD_NUMBER;
    readKey(Frames.fields(frame), key);
    visitor.onRow(keys.series(), timeMs, measure(Frames.fields(frame), key));
  }

  /** Each of the bytes holds seven bits of it. */
  private static long time(long digits) {
    long pairs = (digits & 0x007f_007f_007f_007fL) | (digits >>> 1 & 0x3f80_3f80_3f80_3f80L);
    long fours = (pairs & 0x0000_3fff_0000_3fffL) | (pairs >>> 2 & 0x0fff_c000_0fff_c000L);
    return CodedInputStream.decodeZigZag64(
        (fours & 0x0fff_ffffL) | (fours >>> 4 & 0x00ff_ffff_f000_0000L));
  }

  /** Reads a row no further than its series and time, and says whether the series is another. */
  private boolean readKey(FieldReader row, int cellField) {
    int cells = 0;
    while (cells < keys.cellsNeeded() && row.next()) {
      if (row.is(cellField)) {
        int slot = keys.changedSlot(cells, row.position() - row.length(), row.position());
        if (slot >= 0) {
          keys.set(slot, Cells.parse(row.bytes()));
        }
        if (keys.isTime(cells++)) {
          readTime(row.message());
        }
      }
    }
    return keys.endRow(cells);
  }

  private void readTime(FieldReader cell) {
    boolean found = false;
    while (cell.next()) {
      if (isInteger(cell)) {
        found = true;
        timeMs = CodedInputStream.decodeZigZag64(cell.number());
        digitsStart = cell.varintStart();
        digits = cell.isVarint() ? cell.position() - digitsStart : Integer.MAX_VALUE;
      }
    }
    if (!found) {
      throw new MalformedFrameException("a row's time is not an integer");
    }
  }

  private static boolean isInteger(FieldReader cell) {
    return cell.is(Riak.TsCell.TIMESTAMP_VALUE_FIELD_NUMBER)
        || cell.is(Riak.TsCell.SINT64_VALUE_FIELD_NUMBER);
  }

  private static int measure(FieldReader row, int cellField) {
    int valueBytes = 0;
    while (row.next()) {
      valueBytes += row.is(cellField) ? measure(row.message()) : 0;
    }
    return valueBytes;
  }

  private static int measure(FieldReader cell) {
    int valueBytes = 0;
    while (cell.next()) {
      if (cell.is(Riak.TsCell.VARCHAR_VALUE_FIELD_NUMBER)) {
        valueBytes = cell.length();
      } else if (cell.is(Riak.TsCell.BOOLEAN_VALUE_FIELD_NUMBER)) {
        valueBytes = 1;
      } else if (cell.is(Riak.TsCell.DOUBLE_VALUE_FIELD_NUMBER) || isInteger(cell)) {
        valueBytes = Long.BYTES;
      }
    }
    return valueBytes;
  }
}
