package levee.protocol.merge;

import com.google.protobuf.ByteString;
import java.util.Comparator;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.sql.Shape;
import levee.protocol.sql.SortKey;
import levee.protocol.ttb.Term;

/** The order into which Riak's query buffer puts rows, with its two oddities under DESC. */
final class RowOrder {
  private RowOrder() {}

  static Comparator<List<Term>> of(Shape shape) {
    List<String> names = shape.columns().stream().map(Column::name).toList();
    return shape.orderBy().stream()
        .map(key -> by(names.indexOf(key.column()), key))
        .reduce(Comparator::thenComparing)
        .orElseThrow();
  }

  private static Comparator<List<Term>> by(int column, SortKey key) {
    return (a, b) -> compare(a.get(column), b.get(column), key);
  }

  private static int compare(Term a, Term b, SortKey key) {
    boolean aNull = a.equals(Term.NIL);
    boolean bNull = b.equals(Term.NIL);
    if (aNull || bNull) {
      // Under DESC, Riak puts NULLS FIRST last, and NULLS LAST first.
      boolean nullsComeFirst = key.nullsFirst() != key.descending();
      return nullsComeFirst ? Boolean.compare(bNull, aNull) : Boolean.compare(aNull, bNull);
    }
    int sign = key.descending() ? -1 : 1;
    if (a instanceof Term.Binary x && b instanceof Term.Binary y) {
      return compare(x.value(), y.value(), sign);
    }
    if (a instanceof Term.Atom) {
      return sign * Boolean.compare(a.equals(Term.TRUE), b.equals(Term.TRUE));
    }
    return sign * Numbers.compare(a, b);
  }

  /** For DESC Riak inverts each byte, so a text comes before its extensions in both directions. */
  private static int compare(ByteString a, ByteString b, int sign) {
    for (int i = 0; i < Math.min(a.size(), b.size()); i++) {
      if (a.byteAt(i) != b.byteAt(i)) {
        return sign * Byte.compareUnsigned(a.byteAt(i), b.byteAt(i));
      }
    }
    return Integer.compare(a.size(), b.size());
  }
}
