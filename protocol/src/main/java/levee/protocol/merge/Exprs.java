package levee.protocol.merge;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Expr;
import levee.protocol.ttb.Term;
import levee.protocol.wire.Cells;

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
    if (expr instanceof Expr.Call call) {
      return call.arguments().stream().anyMatch(argument -> any(argument, test));
    }
    return expr instanceof Expr.Aggregate aggregate && any(aggregate.argument(), test);
  }

  static boolean aggregates(Expr expr) {
    return any(expr, Expr.Aggregate.class::isInstance);
  }

  /** From left to right. */
  static List<Expr.Aggregate> aggregatesIn(Expr expr) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return Stream.of(arithmetic.left(), arithmetic.right())
          .flatMap(side -> aggregatesIn(side).stream())
          .toList();
    }
    if (expr instanceof Expr.Negate negate) {
      return aggregatesIn(negate.operand());
    }
    return expr instanceof Expr.Aggregate aggregate ? List.of(aggregate) : List.of();
  }

  static boolean reads(Expr expr, String column) {
    return any(
        expr,
        part ->
            part.equals(new Expr.ColumnRef(column))
                || (part instanceof Expr.TimeBucket bucket && bucket.column().equals(column))
                || (part instanceof Expr.OrderStatistic sorted && sorted.column().equals(column)));
  }

  /** With the table's columns in place of each {@code *}. */
  static List<Expr> spelledOut(List<Expr> list, TableSchema schema) {
    return list.stream()
        .flatMap(
            expr ->
                expr instanceof Expr.AllColumns
                    ? named(schema.columns()).stream()
                    : Stream.of(expr))
        .toList();
  }

  static List<Expr> named(List<Column> columns) {
    return columns.stream().<Expr>map(column -> new Expr.ColumnRef(column.name())).toList();
  }

  static boolean readsClock(Expr expr) {
    return any(expr, Expr.Now.class::isInstance);
  }

  /** Computes as Riak does, given the value of each column, aggregate and {@code now()}. */
  static Term evaluate(Expr expr, Function<Expr, Term> inputs) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      Term left = evaluate(arithmetic.left(), inputs);
      return Numbers.apply(arithmetic.operator(), left, evaluate(arithmetic.right(), inputs));
    }
    if (expr instanceof Expr.Negate negate) {
      return Numbers.apply('-', new Term.Int(0), evaluate(negate.operand(), inputs));
    }
    if (expr instanceof Expr.Call time) {
      return Numbers.bucket(
          evaluate(time.arguments().get(0), inputs), evaluate(time.arguments().get(1), inputs));
    }
    return expr instanceof Expr.Literal literal
        ? Cells.toTerm(literal.value())
        : inputs.apply(expr);
  }

  /** A {@code time()} counts as one leaf, with all its arguments. */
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
