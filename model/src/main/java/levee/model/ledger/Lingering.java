package levee.model.ledger;

import java.util.ArrayDeque;

/**
 * The memory of one node's finished queries, in constant space.
 *
 * <p>A query reuses most of what earlier ones freed, so the charge is a fraction of each price, and
 * the total levels off at a multiple of the largest. A plain sum would let a stream of cheap
 * queries fill the ledger while the node's memory stayed flat.
 */
final class Lingering {
  private static final long BUCKET_NANOS = 250_000_000;
  private static final int MAX_BUCKETS = 256;

  /** The charge stops growing after this many queries of the largest size. */
  private static final int LEVELS_OFF_AFTER = 4;

  /** Queries that finished close together, all dated as the last of them. */
  private static final class Bucket {
    final long openedNanos;
    long lastNanos;
    double totalBytes;
    long largestBytes;

    Bucket(long openedNanos) {
      this.openedNanos = openedNanos;
    }
  }

  private final AdmissionLimits.Linger limits;
  private final long fadeNanos;
  private final ArrayDeque<Bucket> buckets = new ArrayDeque<>();

  Lingering(AdmissionLimits.Linger limits) {
    this.limits = limits;
    this.fadeNanos = limits.time().toNanos();
  }

  void add(long bytes, long nowNanos) {
    Bucket bucket = buckets.peekLast();
    if (bucket == null || nowNanos - bucket.openedNanos >= BUCKET_NANOS) {
      bucket = new Bucket(nowNanos);
      buckets.addLast(bucket);
      if (buckets.size() > MAX_BUCKETS) {
        mergeOldest();
      }
    }
    bucket.lastNanos = nowNanos;
    bucket.totalBytes += (double) bytes;
    bucket.largestBytes = Math.max(bucket.largestBytes, bytes);
  }

  private void mergeOldest() {
    Bucket oldest = buckets.removeFirst();
    Bucket next = buckets.getFirst();
    next.totalBytes += oldest.totalBytes;
    next.largestBytes = Math.max(next.largestBytes, oldest.largestBytes);
  }

  /** What the allocator has yet to give back, of queries that finished after a sample. */
  long fadingBytes(long sampledAtNanos, long nowNanos) {
    return (long) (limits.fraction() * levelled(sampledAtNanos, nowNanos, (double) fadeNanos));
  }

  /** What the node keeps for good, of queries that finished after a sample. */
  long retainedBytes(long sampledAtNanos) {
    return (long)
        (limits.retainedFraction() * levelled(sampledAtNanos, 0, Double.POSITIVE_INFINITY));
  }

  /** The most that queries which have finished by now can have taken out of a sample. */
  long mostHeldAt(long sampledAtNanos) {
    return (long) levelled(sampledAtNanos - fadeNanos, 0, Double.POSITIVE_INFINITY);
  }

  /** Drops the queries that neither this sample nor a later one will ask about. */
  void forgetBefore(long sampledAtNanos) {
    while (!buckets.isEmpty() && sampledAtNanos - buckets.getFirst().lastNanos > fadeNanos) {
      buckets.removeFirst();
    }
  }

  private double levelled(long sinceNanos, long nowNanos, double fadeOverNanos) {
    double total = 0;
    double largest = 0;
    for (Bucket bucket : buckets) {
      if (bucket.lastNanos - sinceNanos >= 0) {
        double weight = Math.max(0, 1 - (double) (nowNanos - bucket.lastNanos) / fadeOverNanos);
        total += weight * bucket.totalBytes;
        largest = Math.max(largest, weight * (double) bucket.largestBytes);
      }
    }
    return Math.min(total, LEVELS_OFF_AFTER * largest);
  }
}
