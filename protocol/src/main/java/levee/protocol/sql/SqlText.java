package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.util.HexFormat;
import levee.protocol.schema.Value;

/** Builds ASCII text that Riak's lexer reads back as the same names, values and expressions. */
final class SqlText {
  private final StringBuilder text = new StringBuilder(160);

  SqlText raw(String sql) {
    text.append(sql);
    return this;
  }

  SqlText name(String name) {
    if (!name.chars().allMatch(c -> c < 128 && c != '\n')) {
      throw new IllegalArgumentException("a name in Riak's SQL is ASCII, on one line");
    }
    return quoted('"', name);
  }

  SqlText value(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return bytes(bytes.value());
    }
    if (value instanceof Value.Int integer) {
      text.append(integer.value());
    } else if (value instanceof Value.BigInt integer) {
      text.append(integer.value());
    } else if (value instanceof Value.Bool bool) {
      text.append(bool.value());
    } else if (value instanceof Value.Real real && Double.isFinite(real.value())) {
      text.append(real.value());
    } else {
      throw new IllegalArgumentException("Riak's SQL has no literal for " + value);
    }
    return this;
  }

  SqlText expr(Expr expr) {
    if (expr instanceof Expr.ColumnRef column) {
      return name(column.name());
    }
    if (expr instanceof Expr.Literal literal) {
      return value(literal.value());
    }
    if (expr instanceof Expr.Negate negate) {
      return raw("-(").expr(negate.operand()).raw(")");
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      raw("(").expr(arithmetic.left()).raw(" " + arithmetic.operator() + " ");
      return expr(arithmetic.right()).raw(")");
    }
    Expr.Call call = Functions.asCall(expr);
    if (call == null) {
      return raw("*");
    }
    raw(call.function()).raw("(");
    for (int i = 0; i < call.arguments().size(); i++) {
      raw(i == 0 ? "" : ", ").expr(call.arguments().get(i));
    }
    return raw(")");
  }

  SqlText condition(Condition condition) {
    return Conditions.isPair(condition) ? raw("(").sides(condition).raw(")") : leaf(condition);
  }

  /** A side of the same kind goes first, where it needs no parentheses, so a chain stays flat. */
  private SqlText sides(Condition pair) {
    boolean swap = Conditions.right(pair).getClass() == pair.getClass();
    Condition first = swap ? Conditions.right(pair) : Conditions.left(pair);
    if (first.getClass() == pair.getClass()) {
      sides(first);
    } else {
      condition(first);
    }
    text.append(pair instanceof Condition.And ? " AND " : " OR ");
    return condition(swap ? Conditions.left(pair) : Conditions.right(pair));
  }

  private SqlText leaf(Condition leaf) {
    name(Conditions.column(leaf));
    if (leaf instanceof Condition.NullTest test) {
      return raw(test.isNull() ? " IS NULL" : " IS NOT NULL");
    }
    Condition.Comparison c = (Condition.Comparison) leaf;
    return raw(" ").raw(c.operator().symbol()).raw(" ").value(c.value());
  }

  ByteString toBytes() {
    return ByteString.copyFromUtf8(toString());
  }

  @Override
  public String toString() {
    return text.toString();
  }

  /** Riak TS 3.0 normalises quoted text and needs it to be UTF-8. It takes hex as it is. */
  private SqlText bytes(ByteString bytes) {
    for (int i = 0; i < bytes.size(); i++) {
      if (bytes.byteAt(i) < ' ') { // A control character or, being negative, not ASCII.
        return raw("0x").raw(HexFormat.of().formatHex(bytes.toByteArray()));
      }
    }
    return quoted('\'', bytes.toStringUtf8());
  }

  /** Riak halves doubled quotes of both kinds, so both are doubled. */
  private SqlText quoted(char quote, String content) {
    text.append(quote).append(content.replace("'", "''").replace("\"", "\"\"")).append(quote);
    return this;
  }
}
