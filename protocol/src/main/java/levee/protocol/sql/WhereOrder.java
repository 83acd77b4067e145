package levee.protocol.sql;

import static levee.protocol.sql.Conditions.column;
import static levee.protocol.sql.Conditions.isPair;
import static levee.protocol.sql.Conditions.left;
import static levee.protocol.sql.Conditions.right;

import com.google.protobuf.ByteString;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.And;
import levee.protocol.sql.Condition.Columnless;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Computed;
import levee.protocol.sql.Condition.NullTest;
import levee.protocol.sql.Condition.Or;

/**
 * Rearranges a WHERE clause as Riak's parser does. The outcome is more than cosmetic: it decides
 * which duplicates merge, which of two key values is scanned, and whether a bound inside
 * parentheses counts as one. Riak's procedure is not a true sort, so it is followed step by step,
 * up to the clauses on which it crashes or never ends.
 */
final class WhereOrder {
  /** A few milliseconds' worth: enough to sort a hundred conditions from their worst order. */
  private static final int MAX_STEPS = 1_000_000;

  private static final int STEP_BYTES = 16;

  private int steps;

  private WhereOrder() {}

  static Condition of(Condition written) throws SqlException {
    WhereOrder order = new WhereOrder();
    Condition paired = order.pairs(written);
    return paired instanceof Or or
        ? new Or(order.chain(or.left()), order.chain(or.right()))
        : order.chain(paired);
  }

  /** Puts the two sides of each AND and OR in order, and merges them if they are the same. */
  private Condition pairs(Condition condition) throws SqlException {
    if (!isPair(condition)) {
      return condition;
    }
    return ordered(condition, pairs(left(condition)), pairs(right(condition)));
  }

  private Condition ordered(Condition pair, Condition a, Condition b) throws SqlException {
    if (compare(a, b) == 0) {
      return a;
    }
    return precedes(a, b) ? Conditions.like(pair, a, b) : Conditions.like(pair, b, a);
  }

  /** Turns an AND on the left of an AND into a chain to the right. Only then does Riak sort. */
  private Condition chain(Condition condition) throws SqlException {
    if (!(condition instanceof And and)) {
      return condition;
    }
    spend(1);
    if (and.left() instanceof And inner) {
      return sort(inner.left(), chain(new And(inner.right(), and.right())));
    }
    return and.right() instanceof And ? new And(and.left(), chain(and.right())) : and;
  }

  private Condition sort(Condition first, Condition others) throws SqlException {
    Condition head = first;
    Condition tail = others;
    // Null tests can send the loop in a circle. Brent's method finds it: watch for an earlier
    // state.
    And earlier = null;
    for (int round = 1; tail instanceof And next; round++) {
      And state = new And(head, tail);
      if (earlier != null && compare(earlier, state) == 0) {
        throw SqlException.dangerous(
            SqlException.SYNTAX,
            "Riak's parser would spin on this where clause: write its null tests last, outside"
                + " any parentheses");
      }
      earlier = Integer.bitCount(round) == 1 ? state : earlier;
      spend(1);
      if (!precedes(head, next.left())) {
        tail = sort(head, next.right());
        head = next.left();
      } else if (sort(next.left(), next.right()) instanceof And sorted) {
        if (precedes(head, sorted.left())) {
          return new And(head, sorted);
        }
        tail = new And(head, sorted.right());
        head = sorted.left();
      } else {
        throw SqlException.crashing(
            SqlException.SYNTAX,
            "Riak crashes on this where clause: remove the repeated condition");
      }
    }
    if (compare(head, tail) == 0) {
      return head;
    }
    return precedes(head, tail) ? new And(head, tail) : new And(tail, head);
  }

  /** To Riak a null test comes neither before nor after anything, and two cannot be compared. */
  private boolean precedes(Condition a, Condition b) throws SqlException {
    if (a instanceof NullTest && b instanceof NullTest) {
      throw SqlException.rejected(
          SqlException.SYNTAX, "Riak cannot pair two null tests: put a comparison between them");
    }
    return !(a instanceof NullTest || b instanceof NullTest) && compare(a, b) <= 0;
  }

  /** Erlang's order of terms, on the tuples that Riak makes of conditions. */
  private int compare(Condition a, Condition b) throws SqlException {
    spend(1);
    if (a instanceof NullTest != b instanceof NullTest) {
      return a instanceof NullTest ? -1 : 1; // The shorter tuple comes first.
    }
    int order = tag(a).compareTo(tag(b));
    if (order != 0 || !isPair(a)) {
      return order != 0 ? order : compareOperands(a, b);
    }
    order = compare(left(a), left(b));
    return order != 0 ? order : compare(right(a), right(b));
  }

  private int compareOperands(Condition a, Condition b) throws SqlException {
    spend(column(a).length() / STEP_BYTES);
    int order = column(a).compareTo(column(b));
    if (order != 0 || a instanceof NullTest) {
      return order;
    }
    if (a instanceof Comparison x && b instanceof Comparison y) {
      return compare(x.value(), y.value());
    }
    if (a instanceof Computed x && b instanceof Computed y) {
      return compare(x.operand(), y.operand());
    }
    if (a instanceof Columnless x && b instanceof Columnless y) {
      order = compare(x.left(), y.left());
      return order != 0 ? order : compare(x.right(), y.right());
    }
    return Boolean.compare(a instanceof Computed, b instanceof Computed);
  }

  private int compare(Expr a, Expr b) throws SqlException {
    spend(1);
    if (a instanceof Expr.Literal x && b instanceof Expr.Literal y) {
      return compare(x.value(), y.value());
    }
    if (!(a instanceof Expr.Arithmetic x && b instanceof Expr.Arithmetic y)) {
      return Integer.compare(rank(a), rank(b));
    }
    int order = Character.compare(x.operator(), y.operator());
    order = order != 0 ? order : compare(x.left(), y.left());
    return order != 0 ? order : compare(x.right(), y.right());
  }

  /** Any other operand fails the statement wherever it lands, so its place need not be exact. */
  private static int rank(Expr operand) {
    if (operand instanceof Expr.Literal) {
      return 0;
    }
    if (operand instanceof Expr.Now) {
      return 1;
    }
    return operand instanceof Expr.Arithmetic ? 2 : 3;
  }

  private int compare(Value a, Value b) throws SqlException {
    int order = tag(a).compareTo(tag(b));
    if (order != 0 || a instanceof Value.Null) {
      return order;
    }
    if (a instanceof Value.Bytes x && b instanceof Value.Bytes y) {
      spend(x.value().size() / STEP_BYTES);
      return ByteString.unsignedLexicographicalComparator().compare(x.value(), y.value());
    }
    if (a instanceof Value.Bool x && b instanceof Value.Bool y) {
      return Boolean.compare(x.value(), y.value());
    }
    if (a instanceof Value.Real x && b instanceof Value.Real y) {
      return x.value() == y.value() ? 0 : Double.compare(x.value(), y.value());
    }
    return Integers.compare(a, b);
  }

  private void spend(int cost) throws SqlException {
    steps += cost;
    if (steps > MAX_STEPS) {
      throw SqlException.dangerous(
          SqlException.SYNTAX, "the where clause is too intricate: use fewer parentheses");
    }
  }

  private static String tag(Condition condition) {
    if (condition instanceof Comparison comparison) {
      return comparison.operator().symbol();
    }
    if (condition instanceof Computed computed) {
      return computed.operator().symbol();
    }
    if (condition instanceof Columnless columnless) {
      return columnless.operator().symbol();
    }
    if (condition instanceof NullTest test) {
      return test.isNull() ? "is_null" : "is_not_null";
    }
    return condition instanceof And ? "and_" : "or_";
  }

  private static String tag(Value value) {
    if (value instanceof Value.Bytes) {
      return "binary";
    }
    if (value instanceof Value.Bool) {
      return "boolean";
    }
    if (value instanceof Value.Real) {
      return "float";
    }
    return value instanceof Value.Null ? "negate" : "integer";
  }
}
