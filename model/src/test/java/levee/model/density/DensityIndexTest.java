package levee.model.density;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.stream.IntStream;
import levee.protocol.schema.TimeRange;
import org.junit.jupiter.api.Test;

class DensityIndexTest {
  private static final long DAY = 86_400_000;
  private static final long NOW = 20_000 * DAY;
  private static final TimeRange FIRST_DAY = TimeRange.until(DAY, 2 * DAY);

  private final DensityIndex index = new DensityIndex(1_000_000, Duration.ofDays(1));
  private final TableDensity table = index.table("t", "columns", DAY);

  private Series series(int number) {
    return index.series(table, ByteBuffer.allocate(4).putInt(number).array());
  }

  private static boolean isCounted(Series series) {
    return series.estimate(FIRST_DAY, NOW).counted();
  }

  @Test
  void staysWithinItsCapAndAnEvictedSeriesIsUnknownAgain() {
    for (int i = 0; i < 10_000; i++) {
      series(i).onCount(FIRST_DAY, 288, NOW);
    }

    assertThat(index.heapBytes()).isBetween(900_000L, 1_000_000L);
    assertThat(IntStream.range(0, 10_000).filter(i -> isCounted(series(i))).count())
        .isBetween(500L, 3000L);
  }

  @Test
  void oneSeriesTeachesNothingAboutAnother() {
    series(2).onCount(FIRST_DAY, 288, NOW);
    Estimate counted = series(2).estimate(FIRST_DAY, NOW);
    Estimate unseen = series(3).estimate(FIRST_DAY, NOW);

    series(1).onCount(FIRST_DAY, 8_640_000, NOW);
    series(1).onChange(TimeRange.until(DAY, DAY + 1), 4096, 0);
    series(1).onRowBytes(200_000);

    assertThat(series(2).estimate(FIRST_DAY, NOW)).isEqualTo(counted);
    assertThat(series(3).estimate(FIRST_DAY, NOW)).isEqualTo(unseen);
    assertThat(series(3).rowBytes()).isNaN();
  }

  @Test
  void aMissedWriteAffectsOnlyItsOwnTable() {
    series(1).onCount(FIRST_DAY, 288, NOW);

    index.table("other", "columns", DAY).onMissedWrite();

    assertThat(series(1).estimate(FIRST_DAY, NOW).tracked()).isTrue();
  }

  @Test
  void writesReachFilteredCountsToo() {
    Series filtered = series(1).filtered("level > 5");
    filtered.onCount(FIRST_DAY, 0, NOW);

    series(1).onChange(FIRST_DAY, 700, 0);

    assertThat(filtered.estimate(FIRST_DAY, NOW).atMost()).isEqualTo(700);
  }
}
