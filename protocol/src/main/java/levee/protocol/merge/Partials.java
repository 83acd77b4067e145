package levee.protocol.merge;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Expr.Function;
import levee.protocol.ttb.Term;

/**
 * Splits a select list of aggregates into the columns that each slice is asked for, and knows how
 * to fold two slices' rows into one and to compute the client's columns from the last.
 */
final class Partials implements Aggregation {
  /** A slice's row starts with its group's columns. */
  private final List<Expr> columns = new ArrayList<>();

  private final List<Expr> wanted;

  Partials(List<Expr> wanted, List<Expr> groupBy) {
    this.wanted = wanted;
    columns.addAll(groupBy);
    for (Expr expr : wanted) {
      if (Exprs.aggregates(expr)) {
        askForParts(expr);
      } else {
        ask(expr);
      }
    }
    ask(Expr.COUNT_ALL);
  }

  @Override
  public long rowsMatched(List<Term> row) {
    return (long) Numbers.real(row.get(columns.indexOf(Expr.COUNT_ALL)));
  }

  private void askForParts(Expr expr) {
    for (Expr.Aggregate aggregate : Exprs.aggregatesIn(expr)) {
      parts(aggregate.function())
          .forEach(part -> ask(new Expr.Aggregate(part, aggregate.argument())));
    }
  }

  private static List<Function> parts(Function function) {
    return switch (function) {
      case COUNT, SUM, MIN, MAX -> List.of(function);
      case AVG, MEAN -> List.of(Function.COUNT, Function.SUM);
      case STDDEV, STDDEV_SAMP, STDDEV_POP ->
          List.of(Function.COUNT, Function.SUM, Function.STDDEV_POP);
    };
  }

  private void ask(Expr column) {
    if (!columns.contains(column)) {
      columns.add(column);
    }
  }

  @Override
  public List<Expr> columns() {
    return List.copyOf(columns);
  }

  @Override
  public List<Term> start(List<Term> row) {
    return row;
  }

  /** The row that one slice covering both would have given. */
  @Override
  public List<Term> fold(List<Term> a, List<Term> b) {
    // Beside an aggregate of no rows, even now() has no value.
    List<Term> row = new ArrayList<>(rowsMatched(a) == 0 ? b : a);
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i) instanceof Expr.Aggregate part) {
        row.set(
            i,
            part.function() == Function.STDDEV_POP
                ? foldDeviation(part.argument(), a, b)
                : Numbers.fold(part.function(), a.get(i), b.get(i)));
      }
    }
    return row;
  }

  /**
   * Chan's formula: the squares about each mean, plus those of the gap between the means. A sum of
   * plain squares would cancel away all precision where values are large and close, as times are.
   */
  private Term foldDeviation(Expr argument, List<Term> a, List<Term> b) {
    double countA = count(argument, a);
    double countB = count(argument, b);
    if (countA == 0 || countB == 0) {
      return part(Function.STDDEV_POP, argument, countA == 0 ? b : a);
    }
    double count = countA + countB;
    double gap = mean(argument, a) - mean(argument, b);
    double squares = squares(argument, a) + squares(argument, b);
    return Numbers.finite(Math.sqrt((squares + gap * gap * countA * countB / count) / count));
  }

  @Override
  public List<Term> answer(List<Term> row) {
    return wanted.stream()
        .map(expr -> Exprs.aggregates(expr) ? evaluate(expr, row) : row.get(columns.indexOf(expr)))
        .toList();
  }

  private Term evaluate(Expr expr, List<Term> row) {
    return Exprs.evaluate(
        expr,
        input -> {
          var aggregate = (Expr.Aggregate) input;
          return evaluate(aggregate.function(), aggregate.argument(), row);
        });
  }

  private Term evaluate(Function function, Expr argument, List<Term> row) {
    return switch (function) {
      case COUNT, SUM, MIN, MAX -> part(function, argument, row);
      case AVG, MEAN -> count(argument, row) == 0 ? Term.NIL : Numbers.finite(mean(argument, row));
      case STDDEV_POP -> part(function, argument, row);
      case STDDEV, STDDEV_SAMP -> {
        double count = count(argument, row);
        yield count < 2
            ? Term.NIL
            : Numbers.finite(Math.sqrt(squares(argument, row) / (count - 1)));
      }
    };
  }

  private double count(Expr argument, List<Term> row) {
    return Numbers.real(part(Function.COUNT, argument, row));
  }

  private double mean(Expr argument, List<Term> row) {
    return Numbers.real(part(Function.SUM, argument, row)) / count(argument, row);
  }

  /** The sum of squared distances from the mean. Riak gives a single value's deviation as NULL. */
  private double squares(Expr argument, List<Term> row) {
    return part(Function.STDDEV_POP, argument, row) instanceof Term.Real deviation
        ? deviation.value() * deviation.value() * count(argument, row)
        : 0;
  }

  private Term part(Function function, Expr argument, List<Term> row) {
    return row.get(columns.indexOf(new Expr.Aggregate(function, argument)));
  }
}
