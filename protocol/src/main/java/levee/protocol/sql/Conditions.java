package levee.protocol.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks over conditions, which are as deep as they have terms, with little or no stack. */
final class Conditions {
  private Conditions() {}

  /** The leftmost comparison or null test that passes. */
  static @Nullable Condition find(Condition condition, Predicate<Condition> test) {
    Condition rest = condition;
    for (; isPair(rest); rest = right(rest)) {
      Condition found = find(left(rest), test);
      if (found != null) {
        return found;
      }
    }
    return test.test(rest) ? rest : null;
  }

  /** Makes another comparison or null test of one. */
  interface LeafMapper {
    Condition apply(Condition leaf) throws SqlException;
  }

  /** The same ANDs and ORs of other leaves, which are made from left to right. */
  static Condition map(Condition condition, LeafMapper mapper) throws SqlException {
    if (!isPair(condition)) {
      return mapper.apply(condition);
    }
    Condition left = map(left(condition), mapper);
    return like(condition, left, map(right(condition), mapper));
  }

  static boolean any(Condition condition, Predicate<Condition> test) {
    return find(condition, test) != null;
  }

  /** The parts that must all hold, none of which is an AND. */
  static List<Condition> conjuncts(List<Condition> conditions) {
    return parts(conditions, Condition.And.class);
  }

  /** What is left, from left to right, when the pairs of one kind are taken apart. */
  static List<Condition> parts(List<Condition> conditions, Class<? extends Condition> pair) {
    List<Condition> parts = new ArrayList<>(conditions.size());
    Deque<Condition> pending = new ArrayDeque<>(conditions);
    while (!pending.isEmpty()) {
      Condition next = pending.pop();
      if (pair.isInstance(next)) {
        pending.push(right(next));
        pending.push(left(next));
      } else {
        parts.add(next);
      }
    }
    return List.copyOf(parts);
  }

  static boolean isPair(Condition condition) {
    return condition instanceof Condition.And || condition instanceof Condition.Or;
  }

  static Condition left(Condition pair) {
    return pair instanceof Condition.And and ? and.left() : ((Condition.Or) pair).left();
  }

  static Condition right(Condition pair) {
    return pair instanceof Condition.And and ? and.right() : ((Condition.Or) pair).right();
  }

  /** A pair of the same kind, with other sides. */
  static Condition like(Condition pair, Condition left, Condition right) {
    return pair instanceof Condition.And
        ? new Condition.And(left, right)
        : new Condition.Or(left, right);
  }

  /** The column that a comparison or null test is about, or the empty name. */
  static String column(Condition leaf) {
    if (leaf instanceof Condition.Columnless) {
      return "";
    }
    if (leaf instanceof Condition.Comparison comparison) {
      return comparison.column();
    }
    return leaf instanceof Condition.NullTest test
        ? test.column()
        : ((Condition.Computed) leaf).column();
  }
}
