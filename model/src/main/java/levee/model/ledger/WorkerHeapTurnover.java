package levee.model.ledger;

/**
 * The small queries that a node has served. A vnode worker keeps a large query's heap until later
 * work makes it collect, so these, and not time, are what frees it.
 */
final class WorkerHeapTurnover {
  /** Each quantum reaches one worker, and past some 60 rows frees no more by being fuller. */
  private static final double MOST_BYTES_PER_QUANTUM = 400_000;

  /** The work that shrinks retained memory by a factor of e: about 750 such queries. */
  private static final double WORK_BYTES = 300e6;

  /** The heaps of larger queries take that much longer to fill. */
  private static final double WORK_PER_RETAINED_BYTE = 6;

  /** A query that repeats a recent partition reaches the same vnode, and leaves the others full. */
  private final int[] recentPartitions = new int[64];

  private double bytes;

  void add(long vnodeBytes, Footprint footprint) {
    int slot = (footprint.partition() * 0x9E3779B9) >>> 26;
    if (footprint.partition() != Footprint.UNKNOWN.partition()
        && recentPartitions[slot] != footprint.partition()) {
      recentPartitions[slot] = footprint.partition();
      bytes += Math.min((double) vnodeBytes, MOST_BYTES_PER_QUANTUM * (double) footprint.quanta());
    }
  }

  double bytes() {
    return bytes;
  }

  /** The part of what these queries left in the workers that is still there. */
  double surviving(FinishedQueries.Bucket bucket) {
    double work = Math.max(WORK_BYTES, WORK_PER_RETAINED_BYTE * bucket.largestBytes);
    return Math.exp((bucket.turnoverBytes - bytes) / work);
  }
}
