package levee.model.density;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import levee.protocol.schema.TimeRange;
import org.junit.jupiter.api.Test;

class SeriesTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final long NOW = 400_000 * HOUR;

  private final DensityIndex index = new DensityIndex(1_000_000, Duration.ofDays(1));
  private final Series series = index.series(index.table("t", "columns", DAY), new byte[] {1});

  private static TimeRange hours(long from, long end) {
    return TimeRange.until(from * HOUR, end * HOUR);
  }

  private void count(long fromHour, long endHour, long rows) {
    series.onCount(hours(fromHour, endHour), rows, NOW);
  }

  private Estimate estimate(long fromHour, long endHour) {
    return series.estimate(hours(fromHour, endHour), NOW);
  }

  private void write(long fromMs, long stepMs, int rows) {
    for (int i = 0; i < rows; i += 10) {
      series.onChange(new TimeRange(fromMs + i * stepMs, fromMs + (i + 9) * stepMs), 10, 0);
      series.estimate(hours(0, 1), NOW);
    }
  }

  @Test
  void aBurstIsPlacedAmongSparseWritesHoweverOftenTheSeriesIsRead() {
    write(0, MINUTE, 20 * 1440);
    write(20 * DAY, 10, 360_000);
    write(20 * DAY + HOUR, MINUTE, 20 * 1440);

    assertThat(series.writtenWithin(hours(480, 481))).isBetween(355_000L, 360_000L);
    assertThat(series.writtenWithin(hours(240, 264))).isBetween(1400L, 1500L);
    assertThat(series.writtenWithin(hours(720, 744))).isBetween(1400L, 1600L);
    assertThat(index.heapBytes()).isLessThan(2000);
  }

  @Test
  void aBackfillIsPlacedWhileLiveRowsComeToo() {
    for (int i = 0; i < 1000; i++) {
      write(HOUR - (i + 1) * 1000L, 10, 100);
      write(400 * DAY + i * MINUTE, 1000, 10);
    }

    assertThat(series.writtenWithin(TimeRange.until(HOUR - 500_000, HOUR)))
        .isBetween(49_000L, 51_000L);
    assertThat(series.writtenWithin(hours(2, 24 * 399))).isZero();
  }

  @Test
  void aCountShowsThatWritesWereOverwrites() {
    for (int i = 0; i < 100; i++) {
      write(0, 1000, 1000);
    }
    assertThat(series.writtenWithin(hours(0, 1))).isGreaterThan(95_000);

    count(0, 1, 1000);

    assertThat(series.writtenWithin(hours(0, 1))).isEqualTo(1000);
  }

  @Test
  void anUncountedRangeIsBlindAndNotEmpty() {
    assertThat(estimate(0, 48)).isEqualTo(new Estimate(0, 0, 0, 0, 0, 48 * HOUR, false, false));
  }

  @Test
  void endsAreProratedButBoundedByTheirWholeSpans() {
    count(0, 24, 2400);
    count(24, 48, 600);

    assertThat(estimate(12, 48))
        .isEqualTo(new Estimate(1800, 1800, 1200, 600, 3000, 0, true, true));
    assertThat(series.inexact(hours(12, 48), NOW)).containsExactly(hours(12, 24));
  }

  @Test
  void aGapTakesTheDensityOfACountNearItButIsNotCounted() {
    count(0, 1, 100);

    assertThat(estimate(1, 11).rows()).isBetween(999L, 1000L);
    assertThat(estimate(1, 11).counted()).isFalse();
    assertThat(estimate(2000, 2010).blindMs()).isEqualTo(10 * HOUR);
  }

  @Test
  void aCountOfOneEndGivesTheRestExactly() {
    count(0, 40, 4000);
    count(0, 30, 500);

    assertThat(estimate(30, 40))
        .returns(3500L, Estimate::atLeast)
        .returns(3500L, Estimate::atMost)
        .returns(true, Estimate::tracked);
  }

  @Test
  void aCountOfTheMiddleLeavesTheEndsAsHints() {
    count(0, 40, 4000);
    count(10, 30, 500);

    assertThat(estimate(0, 10).rows()).isEqualTo(1000);
    assertThat(series.counted(hours(0, 40), NOW)).containsExactly(hours(10, 30));
  }

  @Test
  void aFewRowsAreNotProratedOutOfABound() {
    count(0, 1000, 200);
    count(1, 999, 0);

    Estimate end = estimate(999, 1000);
    assertThat(end.tracked() ? end.atMost() : Long.MAX_VALUE)
        .as("all 200 rows may be here")
        .isGreaterThanOrEqualTo(200);
  }

  @Test
  void aHintIsOnlyAnEstimate() {
    series.onHint(hours(0, 24), 5000, NOW);

    assertThat(estimate(0, 24))
        .returns(5000L, Estimate::rows)
        .returns(0L, Estimate::atLeast)
        .returns(false, Estimate::counted);
  }

  @Test
  void aHintIsNotSubtractedFromACount() {
    count(0, 40, 4000);
    series.onHint(hours(0, 30), 3900, NOW);

    Estimate rest = estimate(30, 40);
    assertThat(rest.tracked() ? rest.atMost() : Long.MAX_VALUE)
        .as("all 4,000 rows may be here")
        .isGreaterThanOrEqualTo(4000);
  }

  @Test
  void rowsJustWrittenToOneEndAreNotSubtractedFromTheRest() {
    count(0, 40, 4000);
    series.onChange(hours(0, 30), 3000, 0);
    count(0, 30, 3000);

    Estimate rest = estimate(30, 40);
    assertThat(rest.tracked() ? rest.atMost() : Long.MAX_VALUE)
        .as("all 4,000 rows may be here")
        .isGreaterThanOrEqualTo(4000);
  }

  @Test
  void writesAndDeletesWidenTheBoundsUntilARecount() {
    count(0, 24, 2400);
    series.onChange(hours(3, 4), 100, 30);
    assertThat(estimate(0, 24))
        .returns(2370L, Estimate::atLeast)
        .returns(2500L, Estimate::atMost)
        .returns(true, Estimate::tracked);

    count(0, 24, 2450);
    assertThat(estimate(0, 24)).returns(2450L, Estimate::atLeast).returns(2450L, Estimate::atMost);
  }

  @Test
  void tooManyWritesMakeARangeUncounted() {
    count(0, 24, 2400);
    series.onChange(hours(3, 4), Span.MAX_CHANGES + 1, 0);

    assertThat(estimate(0, 24).counted()).isFalse();
  }

  @Test
  void aMissedWriteLeavesCountsUntrackedUntilTheyAreMadeAgain() {
    count(0, 24, 2400);
    series.filtered("level > 5").onCount(hours(0, 24), 7, NOW);

    series.table().onMissedWrite();
    assertThat(estimate(0, 24)).returns(true, Estimate::counted).returns(false, Estimate::tracked);
    assertThat(series.filtered("level > 5").estimate(hours(0, 24), NOW).tracked()).isFalse();

    count(0, 24, 2500);
    assertThat(estimate(0, 24).tracked()).isTrue();
  }

  @Test
  void aCountGoesStaleAndIsThenForgotten() {
    TimeRange range = hours(0, 24);
    series.onCount(range, 2400, NOW);

    assertThat(series.estimate(range, NOW + DAY - 1).tracked()).isTrue();
    assertThat(series.estimate(range, NOW + DAY))
        .returns(2400L, Estimate::rows)
        .returns(0L, Estimate::atLeast)
        .returns(false, Estimate::counted)
        .returns(false, Estimate::tracked);
    assertThat(series.estimate(range, NOW + 8 * DAY))
        .returns(0L, Estimate::rows)
        .returns(DAY, Estimate::blindMs);
  }

  @Test
  void expiringARangeLeavesOtherCountsFresh() {
    count(0, 24, 2400);
    count(24, 48, 600);

    series.expire(hours(3, 4), NOW);

    assertThat(series.counted(hours(0, 48), NOW)).containsExactly(hours(24, 48));
  }

  @Test
  void widerRowsAreBelievedAtOnceAndNarrowerOnesSlowly() {
    series.onRowBytes(100);
    series.onRowBytes(500);
    assertThat(series.rowBytes()).isEqualTo(500);

    series.onRowBytes(100);
    assertThat(series.rowBytes()).isEqualTo(400);
  }

  @Test
  void compactionKeepsTheResolutionAtABurst() {
    for (int hour = 0; hour < 700; hour++) {
      count(hour, hour + 1, hour == 100 ? 3000 : 200);
    }

    assertThat(series.timeline().size()).isLessThanOrEqualTo(Compaction.MAX_SPANS);
    assertThat(estimate(0, 700).rows()).isEqualTo(699 * 200 + 3000);
    assertThat(estimate(100, 101).atLeast()).isEqualTo(3000);
  }

  @Test
  void scatteredCountsAreDroppedRatherThanKeptWithoutBound() {
    for (int hour = 0; hour < 700; hour += 2) {
      count(hour, hour + 1, 200);
    }

    assertThat(series.timeline().size()).isLessThanOrEqualTo(Compaction.MAX_SPANS);
  }
}
