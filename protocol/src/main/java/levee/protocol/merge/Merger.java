package levee.protocol.merge;

import levee.protocol.result.ReplyWriter;
import levee.protocol.result.RowSink;

/**
 * Takes the rows of each slice in turn, and writes the rows of the whole answer. Its methods throw
 * {@link MergeException} if there can be no such answer.
 */
public interface Merger extends RowSink {
  /** Passes every row on as it comes. */
  static Merger allRows(ReplyWriter out) {
    return new FirstRows(0, Long.MAX_VALUE, out);
  }

  /** A slice has had its last row. */
  default void endSlice() {}

  /** Whether later slices can no longer change the answer. Asked between slices. */
  boolean satisfied();

  /** How many rows the node matched in all slices so far. */
  long rowsMatched();

  /** Writes whatever had to wait for the last slice. */
  void finish();
}
