package levee.model.density;

import java.time.Duration;

/**
 * The conditions under which a series' counts are read and made.
 *
 * @param plausibleRowsPerMs the highest density that an uncounted stretch is taken to have
 * @param maxAgeMs how long a count of settled rows stays fresh
 */
public record CountContext(long nowMs, long quantumMs, double plausibleRowsPerMs, long maxAgeMs) {
  /**
   * The recent edge reaches this far to both sides of the present. It is also the life of the
   * counts most likely to be overtaken: those of the last hour, of the future, and of no rows.
   */
  static final long EDGE_MS = Duration.ofMinutes(5).toMillis();

  private static final long SETTLING_MS = Duration.ofHours(1).toMillis();

  long lifeMs(long endMs, long rows) {
    return rows == 0 || endMs > nowMs - SETTLING_MS ? Math.min(maxAgeMs, EDGE_MS) : maxAgeMs;
  }

  Span counted(long fromMs, long endMs, long rows, int checks) {
    long expiresAtMs = (nowMs + lifeMs(endMs, rows) + 999) / 1000 * 1000;
    return new Span(fromMs, endMs, rows, expiresAtMs, checks, fromMs > nowMs, 0, 0);
  }
}
