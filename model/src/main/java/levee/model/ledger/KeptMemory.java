package levee.model.ledger;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/**
 * The heaps that one node's workers keep, and how much of them its latest sample does not hold.
 * Time frees none of it.
 */
final class KeptMemory {
  /** A query worker keeps one part in this many of its share, at a retained fraction of 1. */
  private static final int QUERY_WORKER_PARTS = 3;

  private static final int QUERY_WORKER_GARBAGE = 3;
  private static final long HISTORY_STEP_NANOS = 250_000_000;

  /** Over eight minutes, which no usable sample is older than. */
  private static final int MAX_HISTORY = 2048;

  /** How things stood until a time. */
  private record Past(long untilNanos, long bytes, double readBytes) {}

  private final VnodeHeaps vnodes;
  private final Supplier<AdmissionLimits> limits;
  private final ArrayDeque<Past> history = new ArrayDeque<>();
  private WorkerPool queryWorkers;
  private double answeredBytes;
  private long bytes;
  private double readBytes;
  private long sampledBytes;
  private double readBytesAtSample = Double.NEGATIVE_INFINITY;

  KeptMemory(VnodeHeaps vnodes, Supplier<AdmissionLimits> limits) {
    this.vnodes = vnodes;
    this.queryWorkers = new WorkerPool(limits.get().workers().count(), QUERY_WORKER_GARBAGE);
    this.limits = limits;
  }

  /** For a query that this node has put together. */
  void onAnswered(long shareBytes, Lane lane) {
    queryWorkers = queryWorkers.resized(limits.get().workers().count());
    double retainedFraction = limits.get().linger().retainedFraction();
    long heapBytes = (long) (retainedFraction * (double) shareBytes / QUERY_WORKER_PARTS);
    queryWorkers.fill(heapBytes, lane);
    queryWorkers.grow(heapBytes, lane);
    answeredBytes += (double) heapBytes;
  }

  void refresh(long nowNanos) {
    vnodes.refresh();
    double readBytesNow = vnodes.readBytes() + answeredBytes;
    Past last = history.peekLast();
    if (readBytesNow > readBytes) {
      Past before = new Past(nowNanos, bytes, readBytes);
      if (last != null && nowNanos / HISTORY_STEP_NANOS == last.untilNanos() / HISTORY_STEP_NANOS) {
        history.removeLast();
        before = new Past(nowNanos, last.bytes(), last.readBytes());
      } else if (history.size() == MAX_HISTORY) {
        history.removeFirst();
      }
      history.addLast(before);
    }
    bytes = vnodes.nodeBytes() + queryWorkers.bytes();
    readBytes = readBytesNow;
  }

  /** What the workers kept when a sample was taken. */
  long bytesAt(long sampledAtNanos) {
    return at(sampledAtNanos).bytes();
  }

  private Past at(long nanos) {
    return history.stream()
        .filter(past -> past.untilNanos() - nanos >= 0)
        .findFirst()
        .orElse(new Past(nanos, bytes, readBytes));
  }

  /** A sample holds the heaps of its time only as far as it has fallen below headroom at rest. */
  void onSample(long sampledAtNanos, long fallBytes) {
    Past then = at(sampledAtNanos);
    sampledBytes = Math.min(then.bytes(), fallBytes);
    readBytesAtSample = then.readBytes();
  }

  /** A budget holds none of them. */
  void onBudget() {
    sampledBytes = 0;
    readBytesAtSample = Double.NEGATIVE_INFINITY;
  }

  long bytes() {
    return bytes;
  }

  long unseenBytes() {
    return (long)
        Math.max(0, Math.min((double) (bytes - sampledBytes), readBytes - readBytesAtSample));
  }

  /** The part of {@link #unseenBytes} that this instance's small queries may have left. */
  long unseenSmallBytes() {
    return Math.min(unseenBytes(), vnodes.smallBytes() + queryWorkers.smallBytes());
  }
}
