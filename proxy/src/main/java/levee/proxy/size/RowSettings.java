package levee.proxy.size;

import static levee.proxy.config.InvalidSetting.require;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import levee.model.density.DensityIndex;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/** The {@code rows} section. */
public record RowSettings(
    @Bytes @Range(min = "1MB") Optional<Long> memory,
    boolean trustCounts,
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

  public DensityIndex newIndex() {
    return new DensityIndex(memory.orElseThrow(), maxAge);
  }

  double plausibleRowsPerMs(String table) {
    return plausiblePerSecondByTable.getOrDefault(table, plausiblePerSecond) / 1000;
  }

  private static void requireRate(String key, double rate) {
    require(key, rate > 0, "must be a number of rows above 0, such as 0.2 or 1000");
  }
}
