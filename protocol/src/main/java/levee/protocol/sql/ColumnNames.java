package levee.protocol.sql;

import levee.protocol.schema.Decimals;
import levee.protocol.schema.Value;

/** The names that Riak gives to computed columns: {@code MAX(level)}, {@code (level*3.28)}. */
final class ColumnNames {
  private ColumnNames() {}

  static String of(Expr expr) {
    return append(new StringBuilder(), expr).toString();
  }

  private static StringBuilder append(StringBuilder name, Expr expr) {
    if (expr instanceof Expr.ColumnRef column) {
      return name.append(column.name());
    }
    Expr.Call call = Functions.asCall(expr);
    if (call != null) {
      name.append(call.function()).append('(');
      for (int i = 0; i < call.arguments().size(); i++) {
        append(name.append(i == 0 ? "" : ", "), call.arguments().get(i));
      }
      return name.append(')');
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
      return Decimals.text(real.value());
    }
    return Integers.wide(value).toString();
  }
}
