package levee.testbed.standin.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A node's resident memory over time. It has the holders that were found on a real node:
 *
 * <pre>
 * resident = at rest + vnode workers + connections + max(running queries, freed but not returned)
 * </pre>
 *
 * The maximum is the allocator's reuse: a query first takes what finished ones have freed.
 */
public final class ResidentMemory {
  public static final long AT_REST_BYTES = 180_000_000;

  /** The share of freed memory that is still resident, every 2 s after the reply. */
  private static final double[] DECAY = {1, 0.93, 0.75, 0.53, 0.21, 0};

  private static final double DECAY_STEP_NANOS = 2e9;

  /** Three queries at once peaked at 2.2 to 2.6 times one. */
  private static final double CONCURRENT_SHARE = 0.65;

  /** A connection kept 147 MB of an 814 MB protobuf peak, and up to 6 MB of a TTB one. */
  private static final double CONNECTION_SHARE = 0.18;

  private static final long TTB_CONNECTION_BYTES = 6_000_000;

  /** Each of 80 workers kept about 6 MB after reading a quantum of 8,640 rows. */
  private static final int VNODE_WORKERS = 80;

  private static final long WORKER_BYTES_PER_ROW = 700;
  private static final long MAX_WORKER_BYTES = 6_000_000;

  /** Idling frees none of that, but 400 small queries, five for each worker, freed half. */
  private static final double WORKER_SHRINK_SHARE = 0.13;

  /** A query under way, whose memory rises evenly. Its connection's heap is used again. */
  public record Running(
      Work work, Cost cost, Object connection, long reusedBytes, long startNanos) {
    private double bytes(long nowNanos) {
      double progress = (nowNanos - startNanos + 1.0) / (cost.workNanos() + 1.0);
      return (cost.peakBytes() - reusedBytes) * Math.min(1, progress);
    }
  }

  private record Freed(long bytes, long atNanos) {
    double residentBytes(long nowNanos) {
      double steps = (nowNanos - atNanos) / DECAY_STEP_NANOS;
      int step = (int) steps;
      if (step >= DECAY.length - 1) {
        return 0;
      }
      return bytes * (DECAY[step] + (steps - step) * (DECAY[step + 1] - DECAY[step]));
    }
  }

  private final LongSupplier nanoClock;
  private final List<Running> running = new ArrayList<>();
  private final List<Freed> freed = new ArrayList<>();
  private final Map<Object, Long> connectionBytes = new HashMap<>();
  private final long[] workerBytes = new long[VNODE_WORKERS];
  private long heldBytes;
  private long peakBytes;
  private long subqueries;

  public ResidentMemory(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  public synchronized Running begin(Work work, Cost cost, Object connection) {
    long reusedBytes =
        Math.min(connectionBytes.getOrDefault(connection, 0L), connectionHeapBytes(work, cost));
    var query = new Running(work, cost, connection, reusedBytes, nanoClock.getAsLong());
    running.add(query);
    return query;
  }

  /**
   * Ends a query. Part of its memory stays with the workers that read its quanta and with its
   * connection, if that is open, and the rest is freed.
   */
  public synchronized void end(Running query) {
    Work work = query.work();
    peakBytes = Math.max(peakBytes, residentBytes());
    long liveBytes = (long) liveBytes(nanoClock.getAsLong());
    long heldBeforeBytes = heldBytes;
    running.remove(query);
    long peak = query.cost().peakBytes();
    long heapBytes = Math.min(MAX_WORKER_BYTES, work.rowsPerQuantum() * WORKER_BYTES_PER_ROW);
    long quanta = work.rowsMatched() / Math.max(1, work.rowsPerQuantum());
    for (long i = 0; i < Math.min(quanta, VNODE_WORKERS); i++) {
      int worker = (int) (subqueries++ % VNODE_WORKERS);
      long lackingBytes = Math.min(heapBytes, peak / 2 / quanta) - workerBytes[worker];
      long growth = lackingBytes > 0 ? lackingBytes : (long) (lackingBytes * WORKER_SHRINK_SHARE);
      workerBytes[worker] += growth;
      heldBytes += growth;
    }
    Long kept = connectionBytes.get(query.connection());
    if (kept != null) {
      long keeps = Math.max(kept, connectionHeapBytes(work, query.cost()));
      connectionBytes.put(query.connection(), keeps);
      heldBytes += keeps - kept;
    }
    linger(liveBytes);
    long keptBytes = Math.max(0, heldBytes - heldBeforeBytes);
    freed.replaceAll(amount -> new Freed(amount.bytes() - keptBytes, amount.atNanos()));
  }

  private static long connectionHeapBytes(Work work, Cost cost) {
    long shareBytes = (long) (cost.peakBytes() * CONNECTION_SHARE);
    boolean encodesRows = work.protobuf() && work.rowsReturned() * 2 > work.rowsMatched();
    return encodesRows ? shareBytes : Math.min(shareBytes, TTB_CONNECTION_BYTES);
  }

  public synchronized void connect(Object connection) {
    connectionBytes.put(connection, 0L);
  }

  public synchronized void disconnect(Object connection) {
    Long kept = connectionBytes.remove(connection);
    if (kept != null && kept > 0) {
      heldBytes -= kept;
      // It joins what is already on its way out, without making that stay longer.
      long nowNanos = nanoClock.getAsLong();
      freed.replaceAll(amount -> new Freed(amount.bytes() + kept, amount.atNanos()));
      linger((long) liveBytes(nowNanos) + kept);
    }
  }

  /** Memory that is freed stays resident for now. Older and smaller amounts no longer matter. */
  private void linger(long bytes) {
    freed.removeIf(older -> older.bytes() <= bytes);
    freed.add(new Freed(bytes, nanoClock.getAsLong()));
  }

  private double liveBytes(long nowNanos) {
    var live = running.stream().mapToDouble(query -> query.bytes(nowNanos)).summaryStatistics();
    double largest = Math.max(0, live.getMax());
    return largest + CONCURRENT_SHARE * (live.getSum() - largest);
  }

  private double lingeringBytes(long nowNanos) {
    freed.removeIf(amount -> amount.residentBytes(nowNanos) <= 0);
    return freed.stream().mapToDouble(amount -> amount.residentBytes(nowNanos)).max().orElse(0);
  }

  public synchronized long residentBytes() {
    long nowNanos = nanoClock.getAsLong();
    double allocatedBytes = Math.max(liveBytes(nowNanos), lingeringBytes(nowNanos));
    long bytes = AT_REST_BYTES + heldBytes + (long) allocatedBytes;
    peakBytes = Math.max(peakBytes, bytes);
    return bytes;
  }

  /** The highest resident memory since the last call. */
  public synchronized long takePeakBytes() {
    long nowBytes = residentBytes();
    long highest = peakBytes;
    peakBytes = nowBytes;
    return highest;
  }

  /** As after a forced collection and a wait: only running queries hold memory. */
  public synchronized void collect() {
    freed.clear();
    Arrays.fill(workerBytes, 0);
    connectionBytes.replaceAll((connection, bytes) -> 0L);
    heldBytes = 0;
  }
}
