package levee.model.density;

import levee.protocol.schema.TimeRange;

/**
 * What is known of one stretch of a series: a count, or nothing (a gap).
 *
 * @param expiresAtMs when the count goes stale, in whole seconds; 0 for a gap
 * @param tracked whether this Levee made the count, and has seen every write through it since
 * @param written rows put since the count: each may be new, an overwrite, or in another span
 * @param deleted rows deleted since the count, each of which may not have existed
 */
public record Span(
    long fromMs,
    long endMs,
    long rows,
    long expiresAtMs,
    boolean tracked,
    int written,
    int deleted) {
  static final int MAX_CHANGES = (1 << 14) - 1;

  private static final long MAX_ROWS = 1L << 53;

  public Span {
    boolean sound =
        0 <= fromMs
            && fromMs < endMs
            && endMs <= TimeRange.ALL.endMs()
            && 0 <= rows
            && rows <= MAX_ROWS
            && (expiresAtMs >= 1000 || (expiresAtMs == 0 && rows == 0))
            && Math.min(written, deleted) >= 0
            && Math.max(written, deleted) <= MAX_CHANGES;
    if (!sound) {
      throw new IllegalArgumentException("not a span: " + rows + " rows from " + fromMs);
    }
  }

  static Span gap(long fromMs, long endMs) {
    return new Span(fromMs, endMs, 0, 0, false, 0, 0);
  }

  long widthMs() {
    return endMs - fromMs;
  }

  boolean isGap() {
    return expiresAtMs == 0;
  }

  boolean isFresh(long nowMs) {
    return expiresAtMs > nowMs;
  }

  boolean isChanged() {
    return written + deleted > 0;
  }

  /** One row alone shows no rate. */
  double rowsPerMs() {
    return rows < 2 ? 0 : (double) rows / (double) widthMs();
  }

  double prorated(long overlapMs) {
    return (double) rows * ((double) overlapMs / (double) widthMs());
  }

  Span resized(long newFromMs, long newEndMs, long newRows) {
    return new Span(newFromMs, newEndMs, newRows, expiresAtMs, tracked, written, deleted);
  }

  Span expiringBy(long atMs) {
    return new Span(
        fromMs, endMs, rows, Math.min(expiresAtMs, atMs / 1000 * 1000), tracked, written, deleted);
  }

  Span untracked() {
    return new Span(fromMs, endMs, rows, expiresAtMs, false, written, deleted);
  }

  /** After very many changes the old count is of no more use. */
  Span changed(long moreWritten, long moreDeleted) {
    long allWritten = written + moreWritten;
    long allDeleted = deleted + moreDeleted;
    if (isGap() || Math.max(allWritten, allDeleted) > MAX_CHANGES) {
      return gap(fromMs, endMs);
    }
    return new Span(fromMs, endMs, rows, expiresAtMs, tracked, (int) allWritten, (int) allDeleted);
  }
}
