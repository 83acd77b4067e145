package levee.model.cost;

import java.util.Arrays;

/**
 * The regression's terms. None falls when any count or width of a workload grows, so with
 * coefficients that are not negative neither does a prediction.
 */
final class Terms {
  /** Terms before this index are the vnodes' work, which can fall on any node. */
  static final int VNODE_TERMS = 7;

  /** The index of the term for rows that go through the query buffer. */
  static final int BUFFERED = 15;

  static final int COUNT = 16;

  /** The coordinator has at most this many quanta under way at once. */
  private static final double QUANTA_IN_FLIGHT = 20;

  private Terms() {}

  static double[] of(Workload w, int length) {
    double matched = (double) w.rowsMatched();
    double fullest = (double) w.rowsPerQuantum();
    double inFlight = Math.min(matched, QUANTA_IN_FLIGHT * fullest);
    double returned = (double) w.rowsReturned();
    double cells = returned * w.columnsReturned();
    double bytes = returned * w.returnedRowBytes();
    double protobuf = w.protobuf() ? 1 : 0;
    double[] terms = {
      fullest,
      fullest * w.tableColumns(),
      fullest * w.rowBytes(),
      inFlight,
      inFlight * w.tableColumns(),
      inFlight * w.rowBytes(),
      matched,
      (double) w.quanta(),
      returned,
      cells,
      bytes,
      protobuf * returned,
      protobuf * cells,
      protobuf * bytes,
      w.kind() == Workload.Kind.GROUPS ? returned : 0,
      w.buffered() ? matched : 0,
    };
    return Arrays.copyOf(terms, length);
  }
}
