package levee.protocol.schema;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/** Doubles as Riak prints them, in the names of columns and in JSON. */
public final class Decimals {
  /** With this many zeros to write, Riak uses an exponent. */
  private static final int MAX_ZEROS = 6;

  /** No two decimals of this many digits are the same normal double. */
  private static final int DISTINCT_DIGITS = 15;

  /** The nearest decimal comes first. Above a power of two, a farther one can be the only fit. */
  private static final List<RoundingMode> ROUNDINGS =
      List.of(RoundingMode.HALF_UP, RoundingMode.UP);

  private Decimals() {}

  /** The value must be finite, as all of Erlang's are. */
  public static String text(double value) {
    return (value < 0 ? "-" : "") + layOut(shortest(Math.abs(value)));
  }

  /** Java 17 prints a digit too many for some doubles, such as 2e23, and rounds ties to even. */
  private static BigDecimal shortest(double value) {
    BigDecimal printed = BigDecimal.valueOf(value).stripTrailingZeros();
    boolean normal = value == 0 || value >= Double.MIN_NORMAL;
    if (normal && printed.precision() <= DISTINCT_DIGITS) {
      return printed;
    }
    BigDecimal exact = new BigDecimal(value);
    for (int digits = normal ? DISTINCT_DIGITS : 1; ; digits++) {
      for (RoundingMode rounding : ROUNDINGS) {
        BigDecimal rounded = exact.round(new MathContext(digits, rounding));
        if (rounded.doubleValue() == value) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }

  private static String layOut(BigDecimal value) {
    int point = value.precision() - value.scale();
    if (-value.scale() < MAX_ZEROS && -point < MAX_ZEROS) {
      return value.toPlainString() + (value.scale() <= 0 ? ".0" : "");
    }
    String digits = value.unscaledValue().toString();
    String decimals = digits.length() == 1 ? "0" : digits.substring(1);
    return digits.charAt(0) + "." + decimals + (point < 0 ? "e-" : "e+") + Math.abs(point - 1);
  }
}
