package levee.model.ledger;

import java.util.function.Supplier;

/**
 * What one node's finished queries have freed, and its allocator has yet to give back. That takes
 * seconds, and the next query reuses nearly all of it meanwhile. So a little of a price is charged,
 * and the sum levels off, or a stream of queries would fill the ledger while memory stayed flat.
 */
final class FadingMemory {
  /** What the allocator holds stops growing after this many like queries. */
  private static final int LEVEL_QUERIES = 4;

  private final Supplier<AdmissionLimits.Linger> limits;

  // Each kind of query levels off apart, so that neither dilutes the other.
  private final FinishedQueries small = new FinishedQueries();
  private final FinishedQueries large = new FinishedQueries();

  /** Large queries at their whole price, seen or not: what a low sample can be put down to. */
  private final FinishedQueries whole = new FinishedQueries();

  private long smallBytes;
  private long largeBytes;

  FadingMemory(Supplier<AdmissionLimits.Linger> limits) {
    this.limits = limits;
  }

  private long fadeNanos() {
    return limits.get().time().toNanos();
  }

  void addSmall(long bytes, long nowNanos) {
    add(small, limits.get().fraction() * (double) bytes, nowNanos);
  }

  /** Adds a query of which a sample already holds {@code seenBytes}. */
  void addLarge(long bytes, long seenBytes, long nowNanos) {
    add(whole, (double) bytes, nowNanos);
    add(large, limits.get().fraction() * (double) Math.max(0, bytes - seenBytes), nowNanos);
  }

  private static void add(FinishedQueries to, double bytes, long nowNanos) {
    to.add(bytes, LEVEL_QUERIES * bytes, nowNanos);
  }

  /** Works out the charges for the queries that finished after a sample. */
  void refresh(long sampledAtNanos, long nowNanos) {
    whole.forgetBefore(sampledAtNanos - fadeNanos());
    smallBytes = faded(small, sampledAtNanos, nowNanos);
    largeBytes = faded(large, sampledAtNanos, nowNanos);
  }

  private long faded(FinishedQueries queries, long sampledAtNanos, long nowNanos) {
    queries.forgetBefore(nowNanos - fadeNanos());
    return queries.levelled(
        sampledAtNanos,
        bucket -> 1 - (double) (nowNanos - bucket.lastNanos) / (double) fadeNanos());
  }

  long bytes() {
    return smallBytes + largeBytes;
  }

  /** The part of {@link #bytes} that small queries left. */
  long smallBytes() {
    return smallBytes;
  }

  /** The most that large queries which have finished by now can have taken out of a sample. */
  long mostHeldAt(long sampledAtNanos) {
    return whole.levelled(sampledAtNanos - fadeNanos(), bucket -> 1);
  }
}
