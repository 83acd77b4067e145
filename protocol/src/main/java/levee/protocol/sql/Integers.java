package levee.protocol.sql;

import java.math.BigInteger;
import levee.protocol.schema.Value;

/** Riak's integers have no width. These keep to 64 bits for as long as that is exact. */
final class Integers {
  private Integers() {}

  static BigInteger wide(Value integer) {
    return integer instanceof Value.Int small
        ? BigInteger.valueOf(small.value())
        : ((Value.BigInt) integer).value();
  }

  static long clamp(BigInteger value) {
    if (value.bitLength() < Long.SIZE) {
      return value.longValue();
    }
    return value.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  static int compare(Value a, Value b) {
    return a instanceof Value.Int x && b instanceof Value.Int y
        ? Long.compare(x.value(), y.value())
        : wide(a).compareTo(wide(b));
  }

  static Value times(Value integer, long factor) {
    return Value.integer(wide(integer).multiply(BigInteger.valueOf(factor)));
  }
}
