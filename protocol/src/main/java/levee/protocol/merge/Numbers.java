package levee.protocol.merge;

import java.math.BigInteger;
import levee.protocol.sql.Expr;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;

/** Riak's arithmetic: integers have no bound and divide as integers, and NULL is catching. */
final class Numbers {
  private Numbers() {}

  static Term apply(char operator, Term left, Term right) {
    if (left.equals(Term.NIL) || right.equals(Term.NIL)) {
      return Term.NIL;
    }
    if (operator == '/' && real(right) == 0) {
      throw new MergeException(MergeException.Kind.ARITHMETIC, "Divide by zero");
    }
    return left instanceof Term.Real || right instanceof Term.Real
        ? finite(apply(operator, real(left), real(right)))
        : narrow(apply(operator, integer(left), integer(right)));
  }

  private static double apply(char operator, double left, double right) {
    return switch (operator) {
      case '+' -> left + right;
      case '-' -> left - right;
      case '*' -> left * right;
      default -> left / right;
    };
  }

  private static BigInteger apply(char operator, BigInteger left, BigInteger right) {
    return switch (operator) {
      case '+' -> left.add(right);
      case '-' -> left.subtract(right);
      case '*' -> left.multiply(right);
      default -> left.divide(right);
    };
  }

  /** The lesser for MIN, the greater for MAX, and otherwise the sum. NULL is left out. */
  static Term fold(Expr.Function function, Term a, Term b) {
    if (a.equals(Term.NIL) || b.equals(Term.NIL)) {
      return a.equals(Term.NIL) ? b : a;
    }
    return switch (function) {
      case MIN -> compare(b, a) < 0 ? b : a;
      case MAX -> compare(b, a) > 0 ? b : a;
      default -> apply('+', a, b);
    };
  }

  /** {@code time()}, which rounds towards zero. */
  static Term bucket(Term time, Term widthMs) {
    return apply('*', apply('/', time, widthMs), widthMs);
  }

  /** As in Erlang, 0.0 equals -0.0. */
  static int compare(Term a, Term b) {
    if (a instanceof Term.Int x && b instanceof Term.Int y) {
      return Long.compare(x.value(), y.value());
    }
    return a instanceof Term.Real || b instanceof Term.Real
        ? Double.compare(real(a) + 0.0, real(b) + 0.0)
        : integer(a).compareTo(integer(b));
  }

  static double real(Term number) {
    return number instanceof Term.Real real ? real.value() : integer(number).doubleValue();
  }

  static Term finite(double value) {
    if (!Double.isFinite(value)) {
      throw new MergeException(
          MergeException.Kind.TOO_LARGE, "a computed value is too large for a double");
    }
    return new Term.Real(value);
  }

  private static BigInteger integer(Term number) {
    if (number instanceof Term.Int small) {
      return BigInteger.valueOf(small.value());
    }
    if (number instanceof Term.BigInt big) {
      return big.value();
    }
    throw new TermException("a numeric column holds no number");
  }

  private static Term narrow(BigInteger value) {
    return value.bitLength() < Long.SIZE ? new Term.Int(value.longValue()) : new Term.BigInt(value);
  }
}
