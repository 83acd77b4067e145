package levee.model.cost;

import java.util.List;

/**
 * The regression's terms. None falls when any count or width of a workload grows, so with
 * coefficients that are not negative neither does a prediction.
 */
final class RegressionTerms {
  /** RegressionTerms from this index on are the vnodes' work, which can fall on any node. */
  static final int FIRST_VNODE = 12;

  /** The term for every matched row. */
  static final int MATCHED = 21;

  /** The linear terms. The square and the cube of the matched rows follow them. */
  static final int COUNT = 23;

  /** About the largest query measured. Past it a power goes on as a straight line. */
  private static final double MEASURED_ROWS = 1e6;

  /** Terms that only the peaks of Riak TS 3.0 were measured to tell apart from the others. */
  static final List<Integer> SINCE_3_0 = List.of(9, 10, 11, 22);

  /** Bytes cost less in long text, which Erlang's processes share and do not copy. */
  private static final double COPIED_ROW_BYTES = 256;

  /** Further columns cost a vnode less than these. */
  private static final int DEAR_COLUMNS = 16;

  private RegressionTerms() {}

  /** The coordinator's terms, each times its coefficient. */
  static double coordinator(Workload w, double[] coefficients) {
    double returned = (double) w.rowsReturned();
    double encoded = w.protobuf() ? returned : 0;
    return coefficients[0] * (double) w.quanta()
        + coefficients[1] * returned
        + coefficients[2] * returned * w.columnsReturned()
        + coefficients[3] * returned * w.returnedRowBytes()
        + coefficients[4] * encoded
        + coefficients[5] * encoded * w.columnsReturned()
        + coefficients[6] * encoded * filledBytes(w.returnedRowBytes(), w.columnsReturned())
        + coefficients[7] * (w.kind() == Workload.Kind.GROUPS ? returned : 0)
        + buffered(w, coefficients)
        + coefficients[11] * returned * Math.min(w.returnedRowBytes(), COPIED_ROW_BYTES);
  }

  /** The coordinator's terms for rows that go through the query buffer. */
  static double buffered(Workload w, double[] coefficients) {
    double rows = w.buffered() ? (double) w.rowsMatched() : 0;
    return coefficients[8] * rows
        + coefficients[9] * rows * w.columnsReturned()
        + coefficients[10] * rows * w.returnedRowBytes();
  }

  /** The vnodes' terms, each times its coefficient. */
  static double vnodes(Workload w, double[] coefficients) {
    // A vnode decodes a whole quantum at once, and later quanta reuse the heaps of earlier ones.
    // So a row costs most in the first quantum, less in the next few, and least after some forty.
    double matched = (double) w.rowsMatched();
    double fullest = (double) w.rowsPerQuantum();
    double inFourQuanta = Math.min(matched, 4 * fullest);
    double inFortyQuanta = Math.min(matched, 40 * fullest);
    double filled = filledBytes(w.rowBytes(), w.tableColumns());
    double bend = Math.min(1, matched / MEASURED_ROWS);
    return coefficients[FIRST_VNODE] * fullest
        + coefficients[13] * fullest * filled
        + coefficients[14] * inFourQuanta
        + coefficients[15] * inFourQuanta * filled
        + coefficients[16] * inFourQuanta * w.tableColumns()
        + coefficients[17] * inFortyQuanta
        + coefficients[18] * inFortyQuanta * filled
        + coefficients[19] * inFortyQuanta * w.tableColumns()
        + coefficients[20] * inFortyQuanta * w.rowBytes()
        + coefficients[MATCHED] * matched
        + coefficients[22] * inFortyQuanta * Math.min(w.tableColumns(), DEAR_COLUMNS)
        + coefficients[COUNT] * matched * bend
        + coefficients[COUNT + 1] * matched * bend * bend;
  }

  /** Stands for the cells that are not NULL, which cost far more than the bytes in long text. */
  private static double filledBytes(double rowBytes, int columns) {
    return Math.min(rowBytes, (double) Long.BYTES * columns);
  }
}
