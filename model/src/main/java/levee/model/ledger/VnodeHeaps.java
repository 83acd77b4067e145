package levee.model.ledger;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * What the workers of a cluster's vnodes keep. Each quantum of a query is read by one worker.
 *
 * <p>Riak's hash of a partition is not worked out. The model's own has the same effect: a partition
 * always reaches the same few vnodes, and many partitions reach all. Where it cannot know, it takes
 * the dearer case.
 */
final class VnodeHeaps {
  /** Riak's {@code worker_pool_size}. */
  private static final int WORKERS_PER_VNODE = 10;

  /** Riak's default {@code n_val}. Any replica may be read. */
  private static final int REPLICAS = 3;

  /** Measured at about 20 on average. The slowest workers take this. */
  private static final int GARBAGE_PER_KEPT_BYTE = 8;

  /**
   * The cost model's share for the vnodes is a heap for each of the first so many quanta, and a
   * fifth of one for each later quantum.
   */
  private static final int PRICED_QUANTA = 40;

  /** It also has this many heaps for what reading takes only while it lasts. */
  private static final double PASSING_HEAPS = 2;

  private static final long MAX_HEAP_BYTES = 1L << 36;

  private final DoubleSupplier retainedFraction;
  private WorkerPool[] vnodes = {};
  private int[] reads = {};
  private int vnodesPerNode;
  private double readBytes;
  private boolean changed;
  private long nodeBytes;
  private long smallBytes;

  VnodeHeaps(Ring ring, DoubleSupplier retainedFraction) {
    this.retainedFraction = retainedFraction;
    setRing(ring);
  }

  /** What is kept so far moves to the new ring's workers. */
  void setRing(Ring ring) {
    vnodesPerNode = ring.vnodesPerNode();
    changed = true;
    if (ring.size() == vnodes.length) {
      return;
    }
    long[] heaps =
        Arrays.stream(vnodes).flatMapToLong(pool -> Arrays.stream(pool.heapBytes())).toArray();
    vnodes =
        Stream.generate(() -> new WorkerPool(WORKERS_PER_VNODE, GARBAGE_PER_KEPT_BYTE))
            .limit(ring.size())
            .toArray(WorkerPool[]::new);
    reads = new int[ring.size()];
    for (int i = 0; i < heaps.length; i++) {
      vnodes[i / WORKERS_PER_VNODE % vnodes.length].grow(heaps[i], Lane.LARGE);
    }
  }

  /** The heap that a query leaves in each worker that it reaches. */
  long heapBytes(long vnodeShareBytes, Footprint footprint) {
    double quanta = (double) footprint.quanta();
    double heaps = PASSING_HEAPS + Math.min(quanta, PRICED_QUANTA + (quanta - PRICED_QUANTA) / 5);
    return Math.min(
        MAX_HEAP_BYTES, (long) (retainedFraction.getAsDouble() * (double) vnodeShareBytes / heaps));
  }

  /** Only one replica is taken to be freed, since a table may have no other. */
  void onRead(long vnodeShareBytes, Footprint footprint, Lane lane) {
    long heapBytes = heapBytes(vnodeShareBytes, footprint);
    long quanta = Math.min(footprint.quanta(), (long) WORKERS_PER_VNODE * vnodes.length);
    for (int i = 0; heapBytes > 0 && i < quanta; i++) {
      int first = Math.floorMod(footprint.partition() + i, vnodes.length);
      vnodes[first].fill(heapBytes, lane);
      reads[first] = (reads[first] + 1) % REPLICAS;
      int replica = footprint.quanta() < vnodes.length ? reads[first] : 0;
      vnodes[(first + replica) % vnodes.length].grow(heapBytes, lane);
      readBytes += (double) heapBytes;
      changed = true;
    }
  }

  /** Brings {@link #nodeBytes} and {@link #smallBytes} up to date. */
  void refresh() {
    if (changed) {
      changed = false;
      nodeBytes =
          Arrays.stream(vnodes)
              .mapToLong(WorkerPool::bytes)
              .sorted()
              .skip(vnodes.length - vnodesPerNode)
              .sum();
      smallBytes = Arrays.stream(vnodes).mapToLong(WorkerPool::smallBytes).sum();
    }
  }

  /** What a node keeps if the fullest vnodes are all its own. */
  long nodeBytes() {
    return nodeBytes;
  }

  /** What small queries have left on all nodes. */
  long smallBytes() {
    return smallBytes;
  }

  /** The sum of all heaps that were ever needed. Nothing can have grown faster. */
  double readBytes() {
    return readBytes;
  }

  int workersPerNode() {
    return WORKERS_PER_VNODE * vnodesPerNode;
  }
}
