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
    if (expr instanceof Expr.Aggregate aggregate) {
      return raw(aggregate.function().name()).raw("(").expr(aggregate.argument()).raw(")");
    }
    return raw("*");
  }

  SqlText condition(Condition condition) {
    if (condition instanceof Condition.Comparison c) {
      return name(c.column()).raw(" ").raw(c.operator().symbol()).raw(" ").value(c.value());
    }
    if (condition instanceof Condition.NullTest test) {
      return name(test.column()).raw(test.isNull() ? " IS NULL" : " IS NOT NULL");
    }
    if (condition instanceof Condition.And and) {
      return raw("(").condition(and.left()).raw(" AND ").condition(and.right()).raw(")");
    }
    if (condition instanceof Condition.Or or) {
      return raw("(").condition(or.left()).raw(" OR ").condition(or.right()).raw(")");
    }
    throw new IllegalArgumentException("a computed comparison is no filter");
  }

  ByteString toBytes() {
    return ByteString.copyFromUtf8(toString());
  }

  @Override
  public String toString() {
    return text.toString();
  }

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
