package levee.proxy.execute;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import levee.protocol.schema.TimeRange;
import levee.proxy.size.TestScans;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class SliceRangesTest {
  private static final String TABLE =
      "CREATE TABLE t (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL,"
          + " PRIMARY KEY ((station%s), station, time))";

  private static SliceRanges inQuantaOfASecond(TimeRange range, boolean latestFirst) {
    return SliceRanges.of(
        TestScans.over(TABLE.formatted(", QUANTUM(time, 1, 's')"), range), latestFirst);
  }

  @Property(tries = 300, seed = "5")
  void partsMeetExactlyAndCoverTheRangeHoweverTheyAreResized(
      @ForAll @LongRange(min = 0) long toMs,
      @ForAll @LongRange(min = 0, max = 3_000_000) long lengthMs,
      @ForAll boolean latestFirst,
      @ForAll long seed) {
    TimeRange range = new TimeRange(Math.max(0, toMs - lengthMs), toMs);
    Random random = new Random(seed);
    SliceRanges parts = inQuantaOfASecond(range, latestFirst);
    if (random.nextBoolean()) {
      parts.startingAt(random.nextInt(5000));
    }
    long coveredMs = 0;
    while (!parts.done()) {
      while (random.nextInt(4) == 0) {
        long beforeMs = widthMs(parts.current());
        assertThat(parts.narrow(random.nextDouble())).isEqualTo(beforeMs > 1);
        assertThat(widthMs(parts.current())).isBetween(1L, Math.max(1, beforeMs - 1));
      }
      TimeRange part = parts.current();
      assertThat(latestFirst ? range.toMs() - part.toMs() : part.fromMs() - range.fromMs())
          .isEqualTo(coveredMs);
      coveredMs += widthMs(part);
      assertThat(widthMs(part)).isLessThanOrEqualTo(1_000_000);
      assertThat(parts.isLast()).isEqualTo(coveredMs == widthMs(range));
      parts.pass(8 * random.nextDouble());
    }
    assertThat(coveredMs).isEqualTo(widthMs(range));
  }

  /** A range may end at the largest long, which {@link TimeRange#widthMs} does not allow for. */
  private static long widthMs(TimeRange range) {
    return range.toMs() - range.fromMs() + 1;
  }

  @Test
  void narrowingEndsAtOneMillisecond() {
    SliceRanges parts = inQuantaOfASecond(new TimeRange(7, 5000), false).startingAt(1000);
    int steps = 0;
    while (parts.narrow(0.9999)) {
      steps++;
    }
    assertThat(steps).isEqualTo(999);
    assertThat(parts.current()).isEqualTo(new TimeRange(7, 7));
  }

  @Test
  void widePartsEndAtAQuantumsEdgeAndStayUnderRiaksLimit() {
    SliceRanges parts = inQuantaOfASecond(new TimeRange(500, Long.MAX_VALUE), false);
    assertThat(parts.current()).isEqualTo(new TimeRange(500, 999_999));
    parts.startingAt(1000).pass(1e9);
    assertThat(parts.current()).isEqualTo(new TimeRange(1500, 1_000_999));
    parts.narrow(0.01);
    parts.stayNarrow();
    parts.pass(1e9);
    assertThat(parts.current()).isEqualTo(new TimeRange(11_000, 19_999));
  }

  @Test
  void latestFirstAWidePartStartsAtAQuantumsEdge() {
    SliceRanges parts = inQuantaOfASecond(new TimeRange(0, 9499), true).startingAt(3000);

    assertThat(parts.current()).isEqualTo(new TimeRange(7000, 9499));
  }

  @Test
  void aTableWithNoQuantumHasOnePartThatCannotBeNarrowed() {
    SliceRanges parts =
        SliceRanges.of(
            TestScans.scan(TABLE.formatted(""), "SELECT * FROM t WHERE station = 's'"), false);

    assertThat(parts.isCuttable()).isFalse();
    assertThat(parts.narrow(0.5)).isFalse();
    assertThat(parts.done()).isFalse();
    parts.pass(1);
    assertThat(parts.done()).isTrue();
  }
}
