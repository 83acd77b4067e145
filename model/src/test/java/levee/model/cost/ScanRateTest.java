package levee.model.cost;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanRateTest {
  private static final long MS = 1_000_000;
  private static final int WIDE = 12;

  private final ScanRate rate = new ScanRate(2_500_000);

  @Test
  void aProbesBoundIsItsTimeAtTheConfiguredRateLessTheTimeOfPlanning() {
    assertThat(rate.mostRows(40 * MS, 1, WIDE)).isBetween(98_333L, 98_335L);
    assertThat(rate.mostRows(40 * MS, 365, WIDE)).isBetween(98_333L, 98_335L);

    rate.onProbe(30_000);

    assertThat(rate.mostRows(40 * MS, 1, WIDE)).isBetween(99_950L, 99_951L);
  }

  @Property(seed = "3", tries = 50)
  void delayOnlyLoosensABoundAndNothingLearnedTightensIt(@ForAll long seed) {
    Random random = new Random(seed);
    ScanRate learning = new ScanRate(2_500_000);
    long nanos = 1 + random.nextLong(200 * MS);
    long quanta = 1L + random.nextInt(random.nextBoolean() ? 4 : 400);
    for (int i = 0; i < 50; i++) {
      long before = learning.mostRows(nanos, quanta, WIDE);
      long seenNanos = random.nextLong(500 * MS);
      switch (random.nextInt(3)) {
        case 0 -> learning.onEmptyQuanta(seenNanos, 1 + random.nextInt(1000));
        case 1 -> learning.onDelay(seenNanos, 1 + random.nextInt(1000), random.nextInt(500_000));
        default -> learning.raise(seenNanos, 1 + random.nextInt(20), random.nextInt(500_000));
      }

      long after = learning.mostRows(nanos, quanta, WIDE);
      assertThat(after).isGreaterThanOrEqualTo(before);
      assertThat(learning.mostRows(nanos + random.nextLong(50 * MS), quanta, WIDE))
          .isGreaterThanOrEqualTo(after);
      assertThat(learning.likelyRows(nanos, quanta)).isBetween(0L, after);
    }
  }

  @Test
  void aProbeFasterThanTheRateRaisesItWithAMargin() {
    assertThat(rate.excess(10 * MS, 1, WIDE, 100_000)).isGreaterThan(4);

    rate.raise(10 * MS, WIDE, 100_000);

    assertThat(rate.mostRows(10 * MS, 1, WIDE)).isBetween(110_000L, 110_001L);
    assertThat(rate.excess(10 * MS, 1, WIDE, 99_999)).isLessThan(1);
  }

  /** The fastest probes of a real node, whose rows were still in LevelDB's write buffer. */
  @ParameterizedTest
  @CsvSource({"1, 60000, 8620", "3, 60000, 12450", "4, 20000, 6470", "8, 20000, 9460"})
  void narrowRowsAreBoundedThoughTheyScanFaster(int columns, long rows, long micros) {
    assertThat(rate.mostRows(micros * 1000, 1, columns)).isBetween(rows * 11 / 10, rows * 8 / 5);
  }

  @Test
  void whatNarrowRowsShowOfTheRateHoldsForWideOnesInProportion() {
    rate.raise(10 * MS, 3, 100_000);

    assertThat(rate.mostRows(10 * MS, 1, 3)).isBetween(110_000L, 110_001L);
    assertThat(rate.mostRows(10 * MS, 1, WIDE)).isBetween(45_000L, 46_000L);
  }

  @Test
  void aFewRowsShowNoExcessHoweverFastTheyWere() {
    assertThat(rate.excess(1000, 1, WIDE, 1999)).isZero();
  }

  @Test
  void fastEmptyQuantaRaiseTheRateMoreForAWideRangeThanForOneQuantum() {
    rate.onEmptyQuanta(13 * MS, 1000);

    assertThat(rate.mostRows(40 * MS, 1, WIDE)).isBetween(199_000L, 200_000L);
    assertThat(rate.mostRows(40 * MS, 100, WIDE)).isBetween(995_000L, 1_000_000L);
  }

  @Test
  void aNodesUsualDelayIsNotTakenForRows() {
    assertThat(rate.likelyRows(rate.idleNanos(365, 0), 365)).isZero();
    assertThat(rate.likelyRows(50 * MS, 1)).isGreaterThan(50_000);

    for (int i = 0; i < 20; i++) {
      rate.onDelay(50 * MS, 1, 0);
    }

    assertThat(rate.likelyRows(50 * MS, 1)).isZero();
  }
}
