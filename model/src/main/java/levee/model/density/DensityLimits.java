package levee.model.density;

import java.time.Duration;
import java.util.Map;

/**
 * What an operator can set about the index.
 *
 * @param memoryBytes the heap that all series together may take
 * @param rowsPerSecond the highest plausible density of a series, until a higher one is seen
 * @param rowsPerSecondByTable the same, for tables that differ
 * @param maxAge how long a count of settled rows is relied on
 */
public record DensityLimits(
    long memoryBytes,
    double rowsPerSecond,
    Map<String, Double> rowsPerSecondByTable,
    Duration maxAge) {

  /** Nobody chooses a quantum of a few minutes for a row a second. */
  private static final double ROWS_PER_SHORT_QUANTUM = 3600;

  public DensityLimits {
    rowsPerSecondByTable = Map.copyOf(rowsPerSecondByTable);
  }

  public static DensityLimits defaults() {
    return new DensityLimits(256_000_000, 1, Map.of(), Duration.ofDays(1));
  }

  double rowsPerMs(String table, long quantumMs) {
    Double own = rowsPerSecondByTable.get(table);
    return own != null
        ? own / 1000
        : Math.max(rowsPerSecond / 1000, ROWS_PER_SHORT_QUANTUM / (double) quantumMs);
  }
}
