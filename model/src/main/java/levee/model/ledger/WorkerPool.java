package levee.model.ledger;

/**
 * Erlang processes that take work in turn. Each keeps the largest heap that it has needed, however
 * long it idles, until later work has filled that heap and so made it collect.
 */
final class WorkerPool {
  private final long[] heapBytes;
  private final long[] filledBytes;
  private final boolean[] bySmallQuery;
  private final int garbagePerKeptByte;
  private int nextToGrow;
  private int nextToFill;
  private long bytes;
  private long smallBytes;

  /** Work allocates {@code garbagePerKeptByte} times what it leaves. */
  WorkerPool(int workers, int garbagePerKeptByte) {
    this.heapBytes = new long[workers];
    this.filledBytes = new long[workers];
    this.bySmallQuery = new boolean[workers];
    this.garbagePerKeptByte = garbagePerKeptByte;
  }

  /** A pool of so many workers, which have taken over these heaps. */
  WorkerPool resized(int workers) {
    if (workers == heapBytes.length) {
      return this;
    }
    WorkerPool pool = new WorkerPool(workers, garbagePerKeptByte);
    for (int worker = 0; worker < heapBytes.length; worker++) {
      pool.grow(heapBytes[worker], bySmallQuery[worker] ? Lane.SMALL : Lane.LARGE);
    }
    return pool;
  }

  /** The next worker needs a heap of this size. */
  void grow(long neededBytes, Lane lane) {
    int worker = nextToGrow;
    nextToGrow = (worker + 1) % heapBytes.length;
    if (neededBytes >= heapBytes[worker]) {
      set(worker, neededBytes, lane);
    }
  }

  /** The same work's other effect: it brings a larger heap nearer to its collection. */
  void fill(long neededBytes, Lane lane) {
    int worker = nextToFill;
    nextToFill = (worker + 1) % heapBytes.length;
    if (neededBytes < heapBytes[worker]) {
      filledBytes[worker] += garbagePerKeptByte * neededBytes;
      if (filledBytes[worker] >= heapBytes[worker]) {
        set(worker, neededBytes, lane);
      }
    }
  }

  private void set(int worker, long newBytes, Lane lane) {
    bytes += newBytes - heapBytes[worker];
    smallBytes +=
        (lane == Lane.SMALL ? newBytes : 0) - (bySmallQuery[worker] ? heapBytes[worker] : 0);
    heapBytes[worker] = newBytes;
    filledBytes[worker] = 0;
    bySmallQuery[worker] = lane == Lane.SMALL;
  }

  long[] heapBytes() {
    return heapBytes.clone();
  }

  long bytes() {
    return bytes;
  }

  /** The part of {@link #bytes} that small queries left. */
  long smallBytes() {
    return smallBytes;
  }
}
