package levee.proxy.size;

import java.util.HashMap;
import java.util.Map;
import levee.model.density.DensityLimits;
import levee.proxy.config.Section;

/**
 * The {@code rows} section.
 *
 * @param limits {@code memory}: the heap that the index may take, by default 256 MB or a quarter of
 *     the heap if that is less. {@code plausible_per_second}: the most rows a second that a series
 *     is taken to hold where it has not been counted. {@code plausible_per_second_by_table}: the
 *     same for single tables. {@code max_age}: how long a count of past rows is relied on
 * @param scanRowsPerSecond {@code scan_rows_per_second}: the fastest that a node can pass over rows
 *     that a filter rejects, which bounds the partitions of tables with no quantum
 */
public record RowSettings(DensityLimits limits, double scanRowsPerSecond) {
  private static final String BY_TABLE = "plausible_per_second_by_table";

  public static RowSettings from(Section rows) {
    DensityLimits defaults = DensityLimits.defaults();
    long memoryBytes =
        rows.size("memory", Math.min(defaults.memoryBytes(), Runtime.getRuntime().maxMemory() / 4));
    rows.require("memory", memoryBytes >= 1_000_000, "must be at least 1MB");
    Map<String, Double> byTable = new HashMap<>();
    rows.mapping(BY_TABLE)
        .forEach(
            (table, text) -> {
              try {
                byTable.put(table, rate(text));
              } catch (IllegalArgumentException e) {
                throw rows.invalid(BY_TABLE, "for " + table + " " + e.getMessage());
              }
            });
    return new RowSettings(
        new DensityLimits(
            memoryBytes,
            rows.value("plausible_per_second", defaults.rowsPerSecond(), RowSettings::rate),
            byTable,
            rows.positiveDuration("max_age", defaults.maxAge())),
        rows.value("scan_rows_per_second", 2_500_000.0, RowSettings::rate));
  }

  private static double rate(String text) {
    String problem = "must be a number of rows above 0, such as 0.2 or 1000";
    try {
      double rate = Double.parseDouble(text.replace("_", ""));
      if (rate > 0 && Double.isFinite(rate)) {
        return rate;
      }
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(problem, e);
    }
    throw new IllegalArgumentException(problem);
  }
}
