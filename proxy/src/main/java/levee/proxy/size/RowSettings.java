package levee.proxy.size;

import static levee.proxy.config.InvalidSetting.require;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import levee.model.density.DensityLimits;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/**
 * The {@code rows} section. {@link DensityLimits} says what most keys do.
 *
 * @param scanRowsPerSecond the fastest that a node can pass over rows that a filter rejects, which
 *     bounds the partitions of tables with no quantum
 */
public record RowSettings(
    @Bytes @Range(min = "1MB") Optional<Long> memory,
    double plausiblePerSecond,
    Map<String, Double> plausiblePerSecondByTable,
    @Range(min = "1ms") Duration maxAge,
    double scanRowsPerSecond) {
  private static final long USUAL_MEMORY_BYTES = 256_000_000;

  public RowSettings {
    memory =
        Optional.of(
            memory.orElse(Math.min(USUAL_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 4)));
    requireRate("plausible_per_second", plausiblePerSecond);
    plausiblePerSecondByTable.forEach(
        (table, rate) -> requireRate("plausible_per_second_by_table." + table, rate));
    requireRate("scan_rows_per_second", scanRowsPerSecond);
  }

  public DensityLimits limits() {
    return new DensityLimits(
        memory.orElseThrow(), plausiblePerSecond, plausiblePerSecondByTable, maxAge);
  }

  private static void requireRate(String key, double rate) {
    require(key, rate > 0, "must be a number of rows above 0, such as 0.2 or 1000");
  }
}
