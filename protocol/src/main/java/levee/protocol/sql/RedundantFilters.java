package levee.protocol.sql;

import static levee.protocol.sql.Condition.Operator.EQUAL;
import static levee.protocol.sql.Condition.Operator.GREATER;
import static levee.protocol.sql.Condition.Operator.GREATER_OR_EQUAL;
import static levee.protocol.sql.Condition.Operator.LESS;
import static levee.protocol.sql.Condition.Operator.LESS_OR_EQUAL;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Operator;

/**
 * Drops the filters that others imply, and rejects those that contradict others, as Riak TS 3.0
 * does. It looks into no OR, and what it finds depends on the order, so it is followed step by
 * step: {@code a > 5 AND a < 2} runs, and {@code a <= 1 AND a <= 2} does not.
 */
final class RedundantFilters {
  private final Set<Condition> superseded = new HashSet<>();

  private RedundantFilters() {}

  /** The filters that Riak keeps, from all of them in its order. */
  static List<Condition> drop(List<Condition> filters, TableSchema schema) throws SqlException {
    RedundantFilters pass = new RedundantFilters();
    Map<String, Map<Operator, Comparison>> seen = new HashMap<>();
    List<Condition> kept = new ArrayList<>(filters.size());
    for (Condition filter : filters) {
      boolean keeps = true;
      if (filter instanceof Condition.NullTest test && !schema.nullable().contains(test.column())) {
        requirePossible(!test.isNull());
        keeps = false;
      } else if (filter instanceof Comparison c && c.operator() != Operator.NOT_EQUAL) {
        var earlier = seen.computeIfAbsent(c.column(), column -> new EnumMap<>(Operator.class));
        keeps = pass.new Step(c, earlier).keeps();
        if (keeps) {
          earlier.put(c.operator(), c);
        }
      }
      if (keeps) {
        kept.add(filter);
      }
    }
    kept.removeIf(filter -> filter instanceof Comparison && pass.superseded.contains(filter));
    return kept;
  }

  /** One filter, set against the last that was kept of each operator on its column. */
  private final class Step {
    private final Comparison filter;
    private final Map<Operator, Comparison> earlier;

    Step(Comparison filter, Map<Operator, Comparison> earlier) {
      this.filter = filter;
      this.earlier = earlier;
    }

    boolean keeps() throws SqlException {
      Operator operator = filter.operator();
      if (operator == EQUAL) {
        return keepsEquality();
      }
      if (operator != GREATER_OR_EQUAL && operator != LESS && has(operator, order -> order == 0)) {
        return false;
      }
      if (operator == LESS && earlier.containsKey(LESS_OR_EQUAL)) {
        return supersedes(LESS_OR_EQUAL, order -> order >= 0);
      }
      if (earlier.containsKey(EQUAL)) {
        requirePossible(has(EQUAL, operator::holds));
        return false;
      }
      return switch (operator) {
        case GREATER ->
            earlier.containsKey(GREATER_OR_EQUAL)
                ? supersedes(GREATER_OR_EQUAL, order -> order <= 0)
                : isTightest(order -> order < 0);
        case GREATER_OR_EQUAL -> keepsAtLeast();
        case LESS -> isTightest(order -> order > 0);
        default -> keepsAtMost();
      };
    }

    private boolean keepsEquality() throws SqlException {
      if (has(EQUAL, order -> order == 0)) {
        return false;
      }
      if (supersedes(GREATER, order -> order < 0)
          || supersedes(GREATER_OR_EQUAL, order -> order < 0)) {
        return true;
      }
      requirePossible(!has(LESS, order -> order <= 0));
      if (!supersedes(LESS_OR_EQUAL, order -> order >= 0)) {
        requirePossible(!earlier.containsKey(EQUAL) && !earlier.containsKey(LESS_OR_EQUAL));
      }
      return true;
    }

    private boolean keepsAtLeast() {
      Comparison greater = earlier.get(GREATER);
      if (greater == null) {
        return isTightest(order -> order < 0);
      }
      boolean keeps = supersedes(GREATER, order -> order < 0);
      // Only here does Riak go on comparing with a filter that it has dropped.
      earlier.put(GREATER, greater);
      return keeps;
    }

    private boolean keepsAtMost() throws SqlException {
      if (earlier.containsKey(LESS)) {
        return supersedes(LESS, order -> order > 0);
      }
      if (earlier.containsKey(LESS_OR_EQUAL)) {
        throw SqlException.rejected(
            SqlException.INVALID_QUERY, "Riak cannot take two <= filters on one column");
      }
      return true;
    }

    private boolean isTightest(IntPredicate isLooser) {
      return !earlier.containsKey(filter.operator()) || supersedes(filter.operator(), isLooser);
    }

    /** Drops the earlier filter with the operator, if its value compares so with this one's. */
    private boolean supersedes(Operator operator, IntPredicate order) {
      if (!has(operator, order)) {
        return false;
      }
      superseded.add(earlier.remove(operator));
      return true;
    }

    private boolean has(Operator operator, IntPredicate order) {
      Comparison other = earlier.get(operator);
      return other != null && order.test(ValueOrder.compare(other.value(), filter.value()));
    }
  }

  private static void requirePossible(boolean possible) throws SqlException {
    if (!possible) {
      // Riak's own message is empty.
      throw SqlException.rejected(
          SqlException.INVALID_QUERY, "no row can pass the filters of the where clause");
    }
  }
}
