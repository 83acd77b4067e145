package levee.protocol.sql;

import java.math.BigInteger;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** Arithmetic on literals, as Erlang does it: integers have no width, and no double is infinite. */
final class Constants {
  /** Products grow with each operator, and would take Levee and the node quadratic time. */
  private static final BigInteger TOO_LARGE = BigInteger.TEN.pow(Lexer.MAX_INTEGER_DIGITS);

  private Constants() {}

  /** The value of a number in a select list, or null if it depends on the row or is undefined. */
  static @Nullable Value valueOf(Expr expr) throws SqlException {
    return evaluate(expr, true);
  }

  /** As {@link #valueOf}, for a percentile's fraction, in which 1 / 2 is 0.5. */
  static @Nullable Value fractionOf(Expr expr) throws SqlException {
    return evaluate(expr, false);
  }

  private static @Nullable Value evaluate(Expr expr, boolean wholeQuotients) throws SqlException {
    if (expr instanceof Expr.Negate negate) {
      Value operand = evaluate(negate.operand(), wholeQuotients);
      return operand == null ? null : apply('*', operand, new Value.Int(-1));
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      Value left = evaluate(arithmetic.left(), wholeQuotients);
      Value right = evaluate(arithmetic.right(), wholeQuotients);
      if (left == null || right == null) {
        return null;
      }
      boolean real = arithmetic.operator() == '/' && !wholeQuotients;
      return apply(arithmetic.operator(), real ? new Value.Real(toDouble(left)) : left, right);
    }
    return expr instanceof Expr.Literal literal ? literal.value() : null;
  }

  /** The result for two numbers, or null for a division by 0 or a double that overflows. */
  static @Nullable Value apply(char operator, Value left, Value right) throws SqlException {
    if (ColumnType.SINT64.holds(left) && ColumnType.SINT64.holds(right)) {
      return apply(operator, Integers.wide(left), Integers.wide(right));
    }
    double a = toDouble(left);
    double b = toDouble(right);
    double result =
        switch (operator) {
          case '+' -> a + b;
          case '-' -> a - b;
          case '*' -> a * b;
          default -> a / b;
        };
    return Double.isFinite(b) && Double.isFinite(result) ? new Value.Real(result) : null;
  }

  private static @Nullable Value apply(char operator, BigInteger a, BigInteger b)
      throws SqlException {
    if (operator == '/' && b.signum() == 0) {
      return null;
    }
    BigInteger result =
        switch (operator) {
          case '+' -> a.add(b);
          case '-' -> a.subtract(b);
          case '*' -> a.multiply(b);
          default -> a.divide(b);
        };
    if (result.abs().compareTo(TOO_LARGE) >= 0) {
      throw SqlException.dangerous(
          SqlException.SYNTAX,
          "arithmetic gives an integer of more than " + Lexer.MAX_INTEGER_DIGITS + " digits");
    }
    return Value.integer(result);
  }

  static double toDouble(Value number) {
    return number instanceof Value.Real real ? real.value() : Integers.wide(number).doubleValue();
  }
}
