package levee.proxy.execute;

import java.util.concurrent.TimeUnit;
import levee.proxy.plan.Prediction;

/** How large one query's slices may be, and by how much to resize a window to get there. */
final class SliceSize {
  /**
   * A node's many vnode workers take slices in turn, and each keeps the heap that it grew. So a
   * long run of slices holds this many times the memory of one.
   */
  private static final int PILE_UP = 8;

  private static final long MIN_BYTES = 1_000_000;

  /** Fewer rows than these cost no less. */
  private static final long FEW_ROWS = 64;

  /** SliceRanges aim a little under the limit, so that the next is seldom priced twice. */
  private static final double AIM = 0.85;

  private static final double MAX_GROWTH = 4;

  /** Rows that a filter rejects take time but no memory, so time too must end the growth. */
  private static final long LONG_ENOUGH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private long maxBytes;

  SliceSize(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** The most that the next slice should cost, given the price that admission would take now. */
  long limitBytes(long admissibleBytes) {
    return Math.min(maxBytes, Math.max(MIN_BYTES, admissibleBytes / PILE_UP));
  }

  /** Riak's own size limit rejected a slice of this price. */
  void onRejected(long bytes) {
    maxBytes = Math.max(MIN_BYTES, Math.min(maxBytes, bytes / 2));
  }

  static boolean shouldNarrow(Prediction prediction, long limitBytes) {
    return prediction.basis() == Prediction.Basis.AT_LEAST
        || (prediction.price().bytes() > limitBytes
            && prediction.workload().rowsMatched() > FEW_ROWS);
  }

  /** The part to keep of a window that is too large. */
  static double narrowing(Prediction prediction, long limitBytes) {
    return Math.min(AIM, fit(prediction, limitBytes));
  }

  /** The width of the next window, as a multiple of one that has been answered. */
  static double growth(Prediction prediction, long limitBytes, long tookNanos) {
    double byMemory = Math.max(prediction.rows() <= FEW_ROWS ? 2 : 0, fit(prediction, limitBytes));
    double byTime = Math.max(1, (double) LONG_ENOUGH_NANOS / (double) Math.max(1, tookNanos));
    return Math.min(MAX_GROWTH, Math.min(byMemory, byTime));
  }

  private static double fit(Prediction prediction, long limitBytes) {
    return AIM * (double) limitBytes / (double) Math.max(1, prediction.price().bytes());
  }
}
