package levee.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.Arrays;
import java.util.List;
import levee.protocol.schema.Value;

/** The series of a write's rows in turn. A cell is built only if it differs from the last row's. */
final class RowKeys {
  private final ByteBuf bytes;
  private final int[] seriesCells;
  private final int timeCell;
  private final int cellsNeeded;
  private final Value[] values;
  private final int[] starts;
  private final int[] lengths;
  private List<Value> series = List.of();
  private boolean changed;

  RowKeys(ByteBuf bytes, int[] seriesCells, int timeCell) {
    this.bytes = bytes;
    this.seriesCells = seriesCells;
    this.timeCell = timeCell;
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

  boolean isTime(int cell) {
    return cell == timeCell;
  }

  /** How many of a row's first cells hold its series and time. */
  int cellsNeeded() {
    return cellsNeeded;
  }

  /** The cell's place in the series, if it has one and its value must be {@link #set}; else -1. */
  int changedSlot(int cell, int start, int end) {
    for (int slot = 0; slot < seriesCells.length; slot++) {
      if (seriesCells[slot] == cell) {
        int length = end - start;
        if (length == lengths[slot]
            && ByteBufUtil.equals(bytes, start, bytes, starts[slot], length)) {
          return -1;
        }
        starts[slot] = start;
        lengths[slot] = length;
        return slot;
      }
    }
    return -1;
  }

  void set(int slot, Value value) {
    values[slot] = value;
    changed = true;
  }

  /** Ends a row of which this many cells were read, and says whether its series is another. */
  boolean endRow(int cells) {
    if (cells < cellsNeeded) {
      throw new MalformedFrameException("a row has too few cells to hold its key");
    }
    boolean another = changed;
    if (another) {
      series = List.of(values);
      changed = false;
    }
    return another;
  }

  List<Value> series() {
    return series;
  }
}
