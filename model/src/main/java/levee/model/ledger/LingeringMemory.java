package levee.model.ledger;

import levee.model.cost.Price;

/**
 * The memory of one node's finished queries. It has two holders.
 *
 * <p>The allocator gives freed memory back within seconds, and the next query reuses nearly all of
 * it meanwhile: a little of the price is charged, and <em>fades</em>. The vnode workers keep their
 * heaps: much of the vnodes' share is charged, and is <em>retained</em> until a {@link
 * WorkerHeapTurnover} frees it. Both level off, or a stream of queries would fill the ledger while
 * memory stayed flat.
 */
final class LingeringMemory {
  /** What the allocator holds stops growing after this many like queries. */
  private static final int FADING_QUERIES = 4;

  // Retention stops growing once every worker has been reached: after 8 + 36 / quanta like queries.
  private static final double RETAINING_QUERIES = 8;
  private static final double RETAINING_QUANTA = 36;

  /** Each kind of query levels off apart, so that none dilutes another. */
  private record Unseen(FinishedQueries fading, FinishedQueries retained) {
    Unseen() {
      this(new FinishedQueries(), new FinishedQueries());
    }
  }

  private final AdmissionLimits.Linger limits;
  private final long fadeNanos;
  private final Unseen small = new Unseen();
  private final Unseen large = new Unseen();

  /** Large queries at their whole price, seen or not: what a low sample can be put down to. */
  private final FinishedQueries whole = new FinishedQueries();

  private final WorkerHeapTurnover turnover = new WorkerHeapTurnover();
  private long fadingBytes;
  private long retainedBytes;
  private long smallBytes;

  LingeringMemory(AdmissionLimits.Linger limits) {
    this.limits = limits;
    this.fadeNanos = limits.time().toNanos();
  }

  void addSmall(Price used, Footprint footprint, long nowNanos) {
    turnover.add(used.otherNodeBytes(), footprint);
    add(small, (double) used.bytes(), (double) used.otherNodeBytes(), footprint, nowNanos);
  }

  /** Adds a query of which a sample already holds {@code seenBytes}. */
  void addLarge(long bytes, long vnodeBytes, long seenBytes, Footprint footprint, long nowNanos) {
    whole.add((double) bytes, FADING_QUERIES * (double) bytes, 0, nowNanos);
    double unseen = Math.max(0, 1 - (double) seenBytes / (double) Math.max(1, bytes));
    add(large, unseen * (double) bytes, unseen * (double) vnodeBytes, footprint, nowNanos);
  }

  private void add(Unseen to, double bytes, double vnodeBytes, Footprint footprint, long nowNanos) {
    double fading = limits.fraction() * bytes;
    to.fading().add(fading, FADING_QUERIES * fading, 0, nowNanos);
    double retained = limits.retainedFraction() * vnodeBytes;
    double queries =
        RETAINING_QUERIES + RETAINING_QUANTA / (double) Math.max(1, footprint.quanta());
    to.retained().add(retained, queries * retained, turnover.bytes(), nowNanos);
  }

  /** Works out the charges for the queries that finished after a sample. */
  void refresh(long sampledAtNanos, long nowNanos) {
    whole.forgetBefore(sampledAtNanos - fadeNanos);
    long smallFading = fading(small, sampledAtNanos, nowNanos);
    fadingBytes = smallFading + fading(large, sampledAtNanos, nowNanos);
    small.retained().forgetBefore(sampledAtNanos);
    large.retained().forgetBefore(sampledAtNanos);
    long smallRetained = small.retained().levelled(sampledAtNanos, bucket -> 1);
    retainedBytes = smallRetained + large.retained().levelled(sampledAtNanos, turnover::surviving);
    smallBytes = smallFading + smallRetained;
  }

  private long fading(Unseen of, long sampledAtNanos, long nowNanos) {
    of.fading().forgetBefore(nowNanos - fadeNanos);
    return of.fading()
        .levelled(
            sampledAtNanos,
            bucket -> 1 - (double) (nowNanos - bucket.lastNanos) / (double) fadeNanos);
  }

  long bytes() {
    return fadingBytes + retainedBytes;
  }

  /** The part of {@link #bytes} that small queries left. */
  long smallBytes() {
    return smallBytes;
  }

  /** The part of {@link #bytes} that time alone will not free. */
  long retainedBytes() {
    return retainedBytes;
  }

  /** The most that large queries which have finished by now can have taken out of a sample. */
  long mostHeldAt(long sampledAtNanos) {
    return whole.levelled(sampledAtNanos - fadeNanos, bucket -> 1);
  }
}
