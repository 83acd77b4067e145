package levee.protocol.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class QuantumTest {
  private static final Quantum SECOND = new Quantum("time", 1, 's', false);

  @Property(seed = "1", tries = 300)
  void theSpanOfAnyRangeIsItsLengthInWholeQuanta(
      @ForAll long one, @ForAll long other, @ForAll @IntRange(min = 1) int seconds) {
    BigInteger lengthMs =
        BigInteger.valueOf(one).subtract(BigInteger.valueOf(other)).abs().add(BigInteger.ONE);
    TimeRange range = new TimeRange(Math.min(one, other), Math.max(one, other));
    assertThat(new Quantum("time", seconds, 's', false).span(range))
        .isEqualTo(lengthMs.divide(BigInteger.valueOf(seconds * 1000L)).longValueExact());
  }

  @Test
  void theQuantumAround1970IsTwiceAsWide() {
    assertThat(SECOND.subqueries(new TimeRange(999, 1000))).isEqualTo(2);
    assertThat(SECOND.subqueries(new TimeRange(-999, 999))).isEqualTo(1);
    assertThat(SECOND.subqueries(new TimeRange(-999, -1))).isZero();
  }

  @Test
  void aWidthPastSixtyFourBitsIsClamped() {
    assertThat(new Quantum("time", Long.MAX_VALUE, 'd', false).widthMs()).isEqualTo(Long.MAX_VALUE);
  }
}
