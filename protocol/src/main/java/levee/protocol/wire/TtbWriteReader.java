package levee.protocol.wire;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.TermReader;

/** One pass over the rows of a put in TTB. A row has no length, so each of its cells is passed. */
final class TtbWriteReader {
  /** A big integer's tag, length and sign come before its digits. */
  private static final int BIG_HEAD_BYTES = 3;

  private static final int TEXT_FLOAT_BYTES = 32;

  private final TermReader whole;
  private final ByteBuffer view;
  private final KeyPattern pattern;
  private final RowKeys keys;
  private final Writes.RowVisitor visitor;

  // Of the last row whose key was decoded.
  private int cellsAfterKey;
  private int keyValueBytes;

  /** The reader is at the list of rows, and is not moved. */
  TtbWriteReader(TermReader rows, RowKeys keys, Writes.RowVisitor visitor) {
    ByteBuf bytes = rows.buffer();
    this.whole = new TermReader(bytes, rows.position(), bytes.writerIndex());
    this.view = bytes.nioBuffer(0, bytes.writerIndex()).slice().order(ByteOrder.LITTLE_ENDIAN);
    this.pattern = new KeyPattern(view);
    this.keys = keys;
    this.visitor = visitor;
  }

  void visitPut() {
    TermReader list = readerAt(whole.position());
    for (int count = list.list(); count > 0; count = list.list()) {
      int at = list.position();
      for (int row = 0; row < count; row++) {
        at = pattern.fits(at) ? finishRow(at + pattern.length(), pattern.digits(at)) : readRow(at);
      }
      list = readerAt(at);
    }
  }

  private TermReader readerAt(int position) {
    return whole.over(position, view.limit());
  }

  /** Returns where the row ends. */
  private int readRow(int rowStart) {
    TermReader terms = readerAt(rowStart);
    int cells = terms.tuple();
    long timeMs = 0;
    int digitsStart = 0;
    int digits = 0;
    keyValueBytes = 0;
    for (int cell = 0; cell < Math.min(cells, keys.cellsNeeded()); cell++) {
      int start = terms.position();
      if (keys.isTime(cell)) {
        boolean big = terms.peek() == Tag.SMALL_BIG;
        timeMs = terms.integer();
        keyValueBytes += Long.BYTES;
        digitsStart = start + BIG_HEAD_BYTES;
        digits = big && timeMs > 0 ? terms.position() - digitsStart : Integer.MAX_VALUE;
      } else {
        keyValueBytes += passCell(terms);
      }
      int slot = keys.changedSlot(cell, start, terms.position());
      if (slot >= 0) {
        keys.set(slot, Cells.fromTerm(whole.over(start, terms.position()).term()));
      }
    }
    if (keys.endRow(cells)) {
      pattern.clear();
    } else {
      pattern.set(rowStart, terms.position(), digitsStart, digits, 0);
    }
    cellsAfterKey = cells - keys.cellsNeeded();
    return finishRow(terms.position(), timeMs);
  }

  /** Passes the cells after the key, the commonest without a reader. Returns where they end. */
  private int finishRow(int keyEnd, long timeMs) {
    int at = keyEnd;
    int valueBytes = keyValueBytes;
    for (int left = cellsAfterKey; left > 0; left--) {
      long head = view.limit() - at >= Long.BYTES ? view.getLong(at) : 0;
      int tag = (int) head & 0xff;
      long size = Long.MAX_VALUE;
      long width = Long.BYTES;
      if (tag == Tag.TEXT_FLOAT) {
        size = TEXT_FLOAT_BYTES;
      } else if (tag == Tag.BINARY) {
        width = Integer.toUnsignedLong(Integer.reverseBytes((int) (head >>> Byte.SIZE)));
        size = 1 + Integer.BYTES + width;
      } else if (tag == Tag.SMALL_INTEGER) {
        size = 2;
      } else if (tag == Tag.INTEGER) {
        size = 1 + Integer.BYTES;
      } else if (tag == Tag.BINARY_FLOAT) {
        size = 1 + Double.BYTES;
      } else if (tag == Tag.NIL) {
        width = 0;
        size = 1;
      }
      if (size <= view.limit() - at) {
        at += (int) size;
        valueBytes += (int) width;
      } else {
        TermReader other = readerAt(at);
        valueBytes += passCell(other);
        at = other.position();
      }
    }
    visitor.onRow(keys.series(), timeMs, valueBytes);
    return at;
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
}
