package levee.proxy.execute;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class SliceRangesTest {
  private static final Quantum SECOND = new Quantum("time", 1, 's', false);

  @Property(tries = 300, seed = "5")
  void windowsMeetExactlyHoweverTheyAreResized(
      @ForAll @LongRange(min = 0) long toMs,
      @ForAll @LongRange(min = 0, max = 100_000) long lengthMs,
      @ForAll boolean latestFirst,
      @ForAll long seed) {
    TimeRange range = new TimeRange(Math.max(0, toMs - lengthMs), toMs);
    SliceRanges windows = new SliceRanges(range, SECOND, latestFirst);
    Random random = new Random(seed);
    long coveredMs = 0;
    while (!windows.done()) {
      if (random.nextInt(4) == 0) {
        windows.narrow(random.nextDouble());
      }
      TimeRange window = windows.current();
      assertThat(latestFirst ? range.toMs() - window.toMs() : window.fromMs() - range.fromMs())
          .isEqualTo(coveredMs);
      coveredMs += window.toMs() - window.fromMs() + 1;
      windows.pass(4 * random.nextDouble());
    }
    assertThat(coveredMs).isEqualTo(range.toMs() - range.fromMs() + 1);
  }

  @Test
  void narrowingEndsAtOneMillisecond() {
    SliceRanges windows = new SliceRanges(new TimeRange(7, 5000), SECOND, false);
    int steps = 0;
    while (windows.narrow(0.9999)) {
      steps++;
    }
    assertThat(steps).isEqualTo(999);
    assertThat(windows.current()).isEqualTo(new TimeRange(7, 7));
  }

  @Test
  void wideWindowsEndAtAQuantumsEdgeAndStayUnderRiaksLimit() {
    SliceRanges windows = new SliceRanges(new TimeRange(500, Long.MAX_VALUE), SECOND, false);
    windows.pass(1e9);
    assertThat(windows.current()).isEqualTo(new TimeRange(1500, 1_000_999));
    windows.narrow(0.01);
    windows.stayNarrow();
    windows.pass(1e9);
    assertThat(windows.current()).isEqualTo(new TimeRange(11_000, 19_999));
  }
}
