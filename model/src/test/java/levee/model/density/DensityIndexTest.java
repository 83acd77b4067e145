package levee.model.density;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import levee.protocol.schema.TimeRange;
import org.junit.jupiter.api.Test;

class DensityIndexTest {
  private static final long DAY = 86_400_000;
  private static final long NOW = 20_000 * DAY;
  private static final TimeRange FIRST_DAY = TimeRange.until(DAY, 2 * DAY);

  private final DensityIndex index =
      new DensityIndex(new DensityLimits(1_000_000, 1, Map.of(), Duration.ofDays(1)));
  private final TableDensity table = index.table("t", "columns", DAY);

  private Series series(int number) {
    return index.series(table, ByteBuffer.allocate(4).putInt(number).array());
  }

  private static boolean isCounted(Series series) {
    return series.timeline(NOW).estimate(FIRST_DAY, series.outlook(NOW)).unknownMs() == 0;
  }

  @Test
  void staysWithinItsCapAndAnEvictedSeriesIsUnknownAgain() {
    for (int i = 0; i < 10_000; i++) {
      series(i).onCount(FIRST_DAY, Count.of(288, FIRST_DAY), NOW);
    }

    assertThat(index.heapBytes()).isBetween(900_000L, 1_000_000L);
    assertThat(IntStream.range(0, 10_000).filter(i -> isCounted(series(i))).count())
        .isBetween(500L, 3000L);
  }

  @Test
  void sustainedWritesRaiseThePlausibleDensity() {
    for (int i = 0; i < 50; i++) {
      series(1).onChange(TimeRange.until(DAY + i * 1000L, DAY + (i + 1) * 1000L), 100, 0);
    }

    assertThat(table.outlook(NOW).plausibleRowsPerMs()).isBetween(0.1, 0.15);
  }

  @Test
  void aShortBurstWrittenOverAndOverDoesNot() {
    for (int i = 0; i < 500; i++) {
      series(1).onChange(TimeRange.until(DAY, DAY + 100), 100, 0);
    }

    assertThat(table.outlook(NOW).plausibleRowsPerMs()).isEqualTo(0.001);
  }

  @Test
  void writesReachFilteredCountsToo() {
    Series filtered = series(1).filtered("level > 5");
    filtered.onCount(FIRST_DAY, Count.of(0, FIRST_DAY), NOW);

    series(1).onChange(FIRST_DAY, 700, 0);

    assertThat(filtered.timeline(NOW).estimate(FIRST_DAY, table.outlook(NOW)).atMost())
        .isEqualTo(700);
  }
}
