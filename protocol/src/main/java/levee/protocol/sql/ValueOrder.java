package levee.protocol.sql;

import com.google.protobuf.ByteString;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;

/** Erlang's order of terms, in which 0.0 equals -0.0. */
final class ValueOrder {
  private ValueOrder() {}

  static int compare(Value a, Value b) {
    if (rank(a) != rank(b) || a instanceof Value.Null) {
      return Integer.compare(rank(a), rank(b));
    }
    if (a instanceof Value.Bytes x && b instanceof Value.Bytes y) {
      return ByteString.unsignedLexicographicalComparator().compare(x.value(), y.value());
    }
    if (a instanceof Value.Bool x && b instanceof Value.Bool y) {
      return Boolean.compare(x.value(), y.value());
    }
    return ColumnType.SINT64.holds(a) && ColumnType.SINT64.holds(b)
        ? Integers.compare(a, b)
        : (int) Math.signum(Constants.toDouble(a) - Constants.toDouble(b));
  }

  private static int rank(Value value) {
    if (value instanceof Value.Bool) {
      return 1;
    }
    if (value instanceof Value.Null) {
      return 2;
    }
    return value instanceof Value.Bytes ? 3 : 0;
  }
}
