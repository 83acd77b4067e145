package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.InstantSource;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** Works out the arithmetic in a WHERE clause, as Riak TS 3.0 does before it looks for the key. */
final class WhereArithmetic {
  private final TableSchema schema;
  private final Value now;

  private WhereArithmetic(TableSchema schema, long nowMs) {
    this.schema = schema;
    this.now = new Value.Int(nowMs);
  }

  /** The clause with each column compared with a value, and with nothing else compared. */
  static Condition fold(Condition where, TableSchema schema, InstantSource clock)
      throws SqlException {
    if (!Conditions.any(where, WhereArithmetic::isUnfolded)) {
      return where;
    }
    Condition folded = Conditions.map(where, new WhereArithmetic(schema, clock.millis())::foldLeaf);
    if (Conditions.any(folded, WhereArithmetic::isUnfolded)) {
      throw SqlException.rejected(
          INVALID_QUERY, "each condition needs a bare column on one side, and none on the other");
    }
    return folded;
  }

  private static boolean isUnfolded(Condition leaf) {
    return leaf instanceof Condition.Computed || leaf instanceof Condition.Columnless;
  }

  private Condition foldLeaf(Condition leaf) throws SqlException {
    if (leaf instanceof Condition.Columnless c) {
      // Riak rejects it, unless its arithmetic crashes first.
      evaluate(c.left());
      evaluate(c.right());
    }
    if (!(leaf instanceof Condition.Computed c) || c.operand() instanceof Expr.ColumnRef) {
      return leaf;
    }
    Value value = evaluate(c.operand());
    return new Condition.Comparison(
        c.column(),
        c.operator(),
        c.operand() instanceof Expr.Arithmetic ? cast(value, c.column()) : value);
  }

  /** NULL for what Riak cannot compute with. */
  private Value evaluate(Expr expr) throws SqlException {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      Value left = evaluate(arithmetic.left());
      Value right = evaluate(arithmetic.right());
      if (left instanceof Value.Null || right instanceof Value.Null) {
        throw crash(
            "arithmetic in a where clause takes only numbers and now(), and no minus sign that"
                + " stands apart from its number");
      }
      Value result = Constants.apply(arithmetic.operator(), left, right);
      if (result == null) {
        throw crash("arithmetic in the where clause divides by zero, or overflows a double");
      }
      return result;
    }
    if (expr instanceof Expr.Call call && call.function().equals(Expr.Call.NOW)) {
      throw SqlException.rejected(INVALID_QUERY, "Function 'NOW' has arity of 0");
    }
    if (expr instanceof Expr.Now) {
      return now;
    }
    return expr instanceof Expr.Literal literal ? literal.value() : Value.NULL;
  }

  private Value cast(Value number, String name) throws SqlException {
    Column column = schema.column(name);
    if (column != null && column.type() == ColumnType.TIMESTAMP) {
      return number instanceof Value.Real real
          ? Value.integer(
              new BigDecimal(real.value()).setScale(0, RoundingMode.HALF_UP).toBigInteger())
          : number;
    }
    if (column == null || column.type() != ColumnType.DOUBLE) {
      throw crash("only a timestamp or a double column can be compared with arithmetic");
    }
    double real = Constants.toDouble(number);
    if (Double.isInfinite(real)) {
      throw crash("arithmetic in the where clause overflows a double");
    }
    return new Value.Real(real);
  }

  private static SqlException crash(String message) {
    return SqlException.crashing(INVALID_QUERY, message);
  }
}
