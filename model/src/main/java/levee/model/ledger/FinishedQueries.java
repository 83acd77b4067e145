package levee.model.ledger;

import java.util.ArrayDeque;
import java.util.function.ToDoubleFunction;

/** A node's finished queries, summed by the quarter second in constant space. */
final class FinishedQueries {
  private static final long BUCKET_NANOS = 250_000_000;
  private static final int MAX_BUCKETS = 256;

  /** Queries that finished close together, all dated as the last of them. */
  static final class Bucket {
    private final long openedNanos;
    long lastNanos;

    double totalBytes;

    /** Each query's bytes, times the level at which a run of such queries stops adding memory. */
    double weightedLevel;

    private Bucket(long openedNanos) {
      this.openedNanos = openedNanos;
      this.lastNanos = openedNanos;
    }

    private void add(double total, double weighted) {
      totalBytes += total;

      weightedLevel += weighted;
    }
  }

  private final ArrayDeque<Bucket> buckets = new ArrayDeque<>();

  void add(double bytes, double levelBytes, long nowNanos) {
    Bucket bucket = buckets.peekLast();
    if (bucket == null || nowNanos - bucket.openedNanos >= BUCKET_NANOS) {
      bucket = new Bucket(nowNanos);
      buckets.addLast(bucket);
      if (buckets.size() > MAX_BUCKETS) {
        Bucket oldest = buckets.removeFirst();
        buckets.getFirst().add(oldest.totalBytes, oldest.weightedLevel);
      }
    }
    // Another instance's query may be reported late, and must not make the others look older.
    if (nowNanos - bucket.lastNanos > 0) {
      bucket.lastNanos = nowNanos;
    }

    bucket.add(bytes, bytes * levelBytes);
  }

  /**
   * The weighted sum of the queries since a time, up to their level. That is a mean by size, so one
   * large query does not lift the level of a thousand small ones.
   */
  long levelled(long sinceNanos, ToDoubleFunction<Bucket> weight) {
    double total = 0;
    double weightedLevel = 0;
    for (Bucket bucket : buckets) {
      if (bucket.lastNanos - sinceNanos >= 0) {
        double part = weight.applyAsDouble(bucket);
        total += part * bucket.totalBytes;
        weightedLevel += part * bucket.weightedLevel;
      }
    }
    return total > 0 ? Math.round(Math.min(total, weightedLevel / total)) : 0;
  }

  void forgetBefore(long nanos) {
    while (!buckets.isEmpty() && buckets.getFirst().lastNanos - nanos < 0) {
      buckets.removeFirst();
    }
  }
}
