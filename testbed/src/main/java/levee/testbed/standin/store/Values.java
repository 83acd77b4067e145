package levee.testbed.standin.store;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.wire.RiakError;

/** Order and arithmetic, as Erlang gives them to Riak. */
final class Values {
  private Values() {}

  /** Compares two values of one column, neither of them NULL. */
  static int compare(Value a, Value b) {
    if (a instanceof Value.Int x && b instanceof Value.Int y) {
      return Long.compare(x.value(), y.value());
    } else if (a instanceof Value.Bytes x && b instanceof Value.Bytes y) {
      return ByteString.unsignedLexicographicalComparator().compare(x.value(), y.value());
    } else if (a instanceof Value.Bool x && b instanceof Value.Bool y) {
      return Boolean.compare(x.value(), y.value());
    }
    // Adding 0.0 makes -0.0 equal to 0.0.
    return Double.compare(real(a) + 0.0, real(b) + 0.0);
  }

  /** Riak descends by inverting each byte, so a string still comes before its extensions. */
  static int compareDescending(Value a, Value b) {
    boolean prefix =
        a instanceof Value.Bytes x
            && b instanceof Value.Bytes y
            && (x.value().startsWith(y.value()) || y.value().startsWith(x.value()));
    return prefix ? compare(a, b) : compare(b, a);
  }

  static Value compute(char operator, Value a, Value b) {
    if (a instanceof Value.Null || b instanceof Value.Null) {
      return Value.NULL;
    }
    if (operator == '/' && real(b) == 0) {
      throw new Rejection(RiakError.SUBMIT, "Divide by zero");
    }
    if (a instanceof Value.Real || b instanceof Value.Real) {
      return new Value.Real(
          switch (operator) {
            case '+' -> real(a) + real(b);
            case '-' -> real(a) - real(b);
            case '*' -> real(a) * real(b);
            default -> real(a) / real(b);
          });
    }
    return Value.integer(
        switch (operator) {
          case '+' -> integer(a).add(integer(b));
          case '-' -> integer(a).subtract(integer(b));
          case '*' -> integer(a).multiply(integer(b));
          default -> integer(a).divide(integer(b));
        });
  }

  static double real(Value number) {
    return number instanceof Value.Real real ? real.value() : integer(number).doubleValue();
  }

  private static BigInteger integer(Value number) {
    return number instanceof Value.BigInt big
        ? big.value()
        : BigInteger.valueOf(((Value.Int) number).value());
  }

  /** The bytes of a value itself: what the measured runs call a row's width. */
  static int width(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return bytes.value().size();
    }
    return value instanceof Value.Null ? 0 : value instanceof Value.Bool ? 1 : Long.BYTES;
  }

  /** About what Erlang's {@code external_size} counts, by which Riak judges a result's size. */
  static int externalSize(Value value, RiakVersion version) {
    if (value instanceof Value.Bytes bytes) {
      return 5 + bytes.value().size();
    }
    return value instanceof Value.Null
        ? 1
        : value instanceof Value.Real && version == RiakVersion.TS_1_5 ? 32 : 9;
  }
}
