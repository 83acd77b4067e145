package levee.model.density;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import levee.protocol.schema.TimeRange;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private static final long HOUR = 3_600_000;
  private static final long NOW = 400_000 * HOUR;
  private static final CountContext OUTLOOK = new CountContext(NOW, 24 * HOUR, 0.001, 24 * HOUR);

  private static Timeline counted(Timeline timeline, long fromHour, long endHour, long rows) {
    TimeRange window = hours(fromHour, endHour);
    return timeline.withCount(window, Count.of(rows, window), OUTLOOK);
  }

  private static TimeRange hours(long from, long end) {
    return TimeRange.until(from * HOUR, end * HOUR);
  }

  @Test
  void unknownIsPricedAtThePlausibleDensity() {
    Estimate estimate = Timeline.UNKNOWN.estimate(hours(0, 48), OUTLOOK);

    assertThat(estimate.atLeast()).isZero();
    assertThat(estimate.atMost()).isBetween(172_800L, 172_802L);
    assertThat(estimate.perQuantum()).isBetween(86_400L, 86_402L);
    assertThat(estimate.unknownMs()).isEqualTo(48 * HOUR);
  }

  @Test
  void endsAreProratedButBoundedByTheirWholeSpans() {
    Timeline timeline = counted(counted(Timeline.UNKNOWN, 0, 24, 2400), 24, 48, 600);

    Estimate estimate = timeline.estimate(hours(12, 48), OUTLOOK);

    assertThat(estimate).isEqualTo(new Estimate(1800, 600, 600, 3000, 2400, 2400, 0));
  }

  @Test
  void twoCutsThatAgreeMakeASpanEven() {
    Timeline timeline = counted(Timeline.UNKNOWN, 0, 40, 4000);
    timeline = counted(counted(timeline, 0, 7, 700), 31, 40, 900);

    assertThat(timeline.estimate(hours(10, 11), OUTLOOK).atMost()).isBetween(100L, 105L);
  }

  @Test
  void theEmptyEndsOfAWindowAreKnownToBeEmpty() {
    Timeline timeline =
        Timeline.UNKNOWN.withCount(hours(0, 100), new Count(3000, 50 * HOUR, 51 * HOUR), OUTLOOK);

    assertThat(timeline.estimate(hours(1, 49), OUTLOOK).atMost()).isZero();
    assertThat(timeline.estimate(hours(49, 52), OUTLOOK).atLeast()).isEqualTo(3000);
  }

  @Test
  void compactionKeepsTheResolutionAtABurst() {
    Timeline timeline = Timeline.UNKNOWN;
    for (int hour = 0; hour < 700; hour++) {
      timeline = counted(timeline, hour, hour + 1, hour == 100 ? 3000 : 200);
    }

    assertThat(timeline.size()).isLessThanOrEqualTo(Compaction.MAX_SPANS);
    assertThat(timeline.estimate(hours(0, 700), OUTLOOK).rows()).isEqualTo(699 * 200 + 3000);
    assertThat(timeline.estimate(hours(100, 101), OUTLOOK).atLeast()).isEqualTo(3000);
  }

  @Test
  void scatteredCountsAreDroppedRatherThanKeptWithoutBound() {
    Timeline timeline = Timeline.UNKNOWN;
    for (int hour = 0; hour < 700; hour += 2) {
      timeline = counted(timeline, hour, hour + 1, 200);
    }

    assertThat(timeline.size()).isLessThanOrEqualTo(Compaction.MAX_SPANS);
  }

  @Property(seed = "1", tries = 60)
  void boundsHoldAfterCountsInAnyOrder(@ForAll long seed) {
    Random random = new Random(seed);
    long[] sums = new long[201];
    Arrays.setAll(sums, hour -> hour == 0 ? 0 : sums[hour - 1] + rowsInAnHour(random));
    Timeline timeline = Timeline.UNKNOWN;
    for (int i = 0; i < 80; i++) {
      int from = random.nextInt(200);
      int end = Math.min(200, from + 1 + random.nextInt(i % 2 == 0 ? 8 : 100));
      long rows = sums[end] - sums[from];
      Estimate estimate = timeline.estimate(hours(from, end), OUTLOOK);

      // The slack is that of a remainder small enough to be prorated.
      assertThat(rows).isBetween(estimate.atLeast() - 256, estimate.atMost() + 256);
      assertThat(estimate.rows()).isBetween(estimate.atLeast(), estimate.atMost());
      if (i % 2 == 0) {
        timeline = counted(timeline, from, end, rows);
      }
    }
  }

  private static long rowsInAnHour(Random random) {
    return random.nextInt(3) == 0 ? 0 : 300 + random.nextInt(2400);
  }
}
