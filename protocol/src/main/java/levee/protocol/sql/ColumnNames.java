package levee.protocol.sql;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import levee.protocol.schema.Value;

/** The names that Riak gives to computed columns: {@code MAX(level)}, {@code (level*3.28)}. */
final class ColumnNames {
  /** With this many zeros to write, Riak uses an exponent. */
  private static final int MAX_ZEROS = 6;

  private ColumnNames() {}

  static String of(Expr expr) {
    return append(new StringBuilder(), expr).toString();
  }

  private static StringBuilder append(StringBuilder name, Expr expr) {
    if (expr instanceof Expr.ColumnRef column) {
      return name.append(column.name());
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return append(name.append(aggregate.function()).append('('), aggregate.argument())
          .append(')');
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      append(name.append('('), arithmetic.left()).append(arithmetic.operator());
      return append(name, arithmetic.right()).append(')');
    }
    if (expr instanceof Expr.Negate negate) {
      return append(name.append('-'), negate.operand());
    }
    return name.append(expr instanceof Expr.Literal literal ? literal(literal.value()) : "*");
  }

  private static String literal(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return "'" + bytes.value().toStringUtf8() + "'";
    }
    if (value instanceof Value.Bool bool) {
      return String.valueOf(bool.value());
    }
    if (value instanceof Value.Real real) {
      return (real.value() < 0 ? "-" : "") + decimal(shortest(Math.abs(real.value())));
    }
    return Integers.wide(value).toString();
  }

  /** Java 17 prints a digit too many for some doubles, such as 2e23. */
  private static BigDecimal shortest(double value) {
    BigDecimal printed = BigDecimal.valueOf(value).stripTrailingZeros();
    for (int digits = 1; digits < printed.precision(); digits++) {
      BigDecimal rounded = printed.round(new MathContext(digits, RoundingMode.HALF_EVEN));
      if (rounded.doubleValue() == value) {
        return rounded.stripTrailingZeros();
      }
    }
    return printed;
  }

  private static String decimal(BigDecimal value) {
    int point = value.precision() - value.scale();
    if (-value.scale() < MAX_ZEROS && -point < MAX_ZEROS) {
      return value.toPlainString() + (value.scale() <= 0 ? ".0" : "");
    }
    String digits = value.unscaledValue().toString();
    String decimals = digits.length() == 1 ? "0" : digits.substring(1);
    return digits.charAt(0) + "." + decimals + (point < 0 ? "e-" : "e+") + Math.abs(point - 1);
  }
}
