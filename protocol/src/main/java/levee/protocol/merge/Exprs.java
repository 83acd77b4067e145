package levee.protocol.merge;

import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import levee.protocol.sql.Expr;

/** Walks over the entries of a select list. */
final class Exprs {
  private Exprs() {}

  /** Whether the expression, or any part of it, passes the test. */
  static boolean any(Expr expr, Predicate<Expr> test) {
    if (test.test(expr)) {
      return true;
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return any(arithmetic.left(), test) || any(arithmetic.right(), test);
    }
    if (expr instanceof Expr.Negate negate) {
      return any(negate.operand(), test);
    }
    return expr instanceof Expr.Aggregate aggregate && any(aggregate.argument(), test);
  }

  static boolean aggregates(Expr expr) {
    return any(expr, Expr.Aggregate.class::isInstance);
  }

  static boolean readsClock(Expr expr) {
    return any(expr, Expr.Now.class::isInstance);
  }

  static Expr replacingLeaves(Expr expr, UnaryOperator<Expr> replace) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return new Expr.Arithmetic(
          arithmetic.operator(),
          replacingLeaves(arithmetic.left(), replace),
          replacingLeaves(arithmetic.right(), replace));
    }
    if (expr instanceof Expr.Negate negate) {
      return new Expr.Negate(replacingLeaves(negate.operand(), replace));
    }
    return expr instanceof Expr.Aggregate aggregate
        ? new Expr.Aggregate(aggregate.function(), replacingLeaves(aggregate.argument(), replace))
        : replace.apply(expr);
  }
}
