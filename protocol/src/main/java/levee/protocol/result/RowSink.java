package levee.protocol.result;

import levee.protocol.ttb.TermReader;

/** Takes a result's rows one at a time, still in TTB. */
@FunctionalInterface
public interface RowSink {
  /**
   * Takes one row.
   *
   * @param row a reader at a whole tuple with a cell for each column, valid only during the call
   */
  void onRow(Heading heading, TermReader row);
}
