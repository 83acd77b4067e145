package levee.model.cost;

/**
 * The regression's terms. None falls when any count or width of a workload grows, so with
 * coefficients that are not negative neither does a prediction.
 */
final class Terms {
  /** Terms from this index on are the vnodes' work, which can fall on any node. */
  static final int FIRST_VNODE = 9;

  /** The index of the term for rows that go through the query buffer. */
  static final int BUFFERED = 8;

  static final int COUNT = 19;

  private Terms() {}

  /** The terms, in an array of this length. */
  static double[] of(Workload w, int length) {
    // A vnode decodes a whole quantum at once, and later quanta reuse the heaps of earlier ones.
    // So a row costs most in the first quantum, less in the next few, and least after some forty.
    double matched = (double) w.rowsMatched();
    double fullest = (double) w.rowsPerQuantum();
    double inFourQuanta = Math.min(matched, 4 * fullest);
    double inFortyQuanta = Math.min(matched, 40 * fullest);
    double filled = filledBytes(w.rowBytes(), w.tableColumns());
    double returned = (double) w.rowsReturned();
    double encoded = w.protobuf() ? returned : 0;

    var terms = new double[length];
    terms[0] = (double) w.quanta();
    terms[1] = returned;
    terms[2] = returned * w.columnsReturned();
    terms[3] = returned * w.returnedRowBytes();
    terms[4] = encoded;
    terms[5] = encoded * w.columnsReturned();
    terms[6] = encoded * filledBytes(w.returnedRowBytes(), w.columnsReturned());
    terms[7] = w.kind() == Workload.Kind.GROUPS ? returned : 0;
    terms[BUFFERED] = w.buffered() ? matched : 0;

    terms[FIRST_VNODE] = fullest;
    terms[10] = fullest * filled;
    terms[11] = inFourQuanta;
    terms[12] = inFourQuanta * filled;
    terms[13] = inFourQuanta * w.tableColumns();
    terms[14] = inFortyQuanta;
    terms[15] = inFortyQuanta * filled;
    terms[16] = inFortyQuanta * w.tableColumns();
    terms[17] = inFortyQuanta * w.rowBytes();
    terms[18] = matched;
    return terms;
  }

  /** Stands for the cells that are not NULL, which cost far more than the bytes in long text. */
  private static double filledBytes(double rowBytes, int columns) {
    return Math.min(rowBytes, (double) Long.BYTES * columns);
  }
}
