package levee.protocol.merge;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Expr;
import levee.protocol.ttb.Term;

/**
 * Aggregates single rows. Like Riak, it keeps a running value for each aggregate and for each other
 * entry of the select list, and computes in Riak's order, so that doubles round alike.
 */
final class RunningAggregates implements Aggregation {
  private static final Term ZERO = new Term.Int(0);
  private static final Term ONE = new Term.Int(1);

  private final TableSchema schema;
  private final List<Expr> wanted;
  private final int keys;

  /** What a group is grouped by, and then what has a running value. */
  private final List<Expr> running = new ArrayList<>();

  RunningAggregates(TableSchema schema, List<Expr> wanted, List<Expr> groupBy) {
    this.schema = schema;
    this.wanted = wanted;
    this.keys = groupBy.size();
    running.addAll(groupBy);
    for (Expr entry : wanted) {
      running.addAll(Exprs.aggregates(entry) ? Exprs.aggregatesIn(entry) : List.of(entry));
    }
  }

  @Override
  public List<Expr> columns() {
    return running.stream()
        .map(expr -> expr instanceof Expr.Aggregate aggregate ? aggregate.argument() : expr)
        .toList();
  }

  @Override
  public long rowsMatched(List<Term> row) {
    return 1;
  }

  @Override
  public List<Term> start(List<Term> row) {
    return fold(running.stream().map(RunningAggregates::ofNoRows).toList(), row);
  }

  private static Term ofNoRows(Expr expr) {
    if (!(expr instanceof Expr.Aggregate aggregate)) {
      return Term.NIL;
    }
    return switch (aggregate.function()) {
      case COUNT -> ZERO;
      case SUM, MIN, MAX -> Term.NIL;
      case AVG, MEAN -> Term.tuple(ZERO, ZERO);
      case STDDEV, STDDEV_SAMP, STDDEV_POP -> Term.tuple(ZERO, new Term.Real(0), new Term.Real(0));
    };
  }

  /** An entry that is no aggregate has the value of the last row. */
  @Override
  public List<Term> fold(List<Term> held, List<Term> row) {
    List<Term> folded = new ArrayList<>(row);
    for (int i = keys; i < running.size(); i++) {
      if (running.get(i) instanceof Expr.Aggregate aggregate) {
        Term value = row.get(i);
        folded.set(
            i,
            value.equals(Term.NIL) ? held.get(i) : add(aggregate.function(), held.get(i), value));
      }
    }
    return folded;
  }

  private static Term add(Expr.Function function, Term held, Term value) {
    return switch (function) {
      case COUNT -> Numbers.apply('+', held, ONE);
      case SUM, MIN, MAX -> Numbers.fold(function, held, value);
      case AVG, MEAN ->
          Term.tuple(
              Numbers.apply('+', item(held, 0), ONE), Numbers.apply('+', item(held, 1), value));
      case STDDEV, STDDEV_SAMP, STDDEV_POP -> addToDeviation(held, Numbers.real(value));
    };
  }

  /** Welford's method, on a count, a mean and the sum of squared distances from it. */
  private static Term addToDeviation(Term held, double value) {
    Term count = Numbers.apply('+', item(held, 0), ONE);
    double before = real(held, 1);
    double mean = before + (value - before) / Numbers.real(count);
    double squares = real(held, 2) + (value - before) * (value - mean);
    return Term.tuple(count, Numbers.finite(mean), Numbers.finite(squares));
  }

  @Override
  public List<Term> answer(List<Term> held) {
    return wanted.stream()
        .map(
            entry ->
                Exprs.aggregates(entry)
                    ? Exprs.evaluate(entry, operand -> result(placeOf(operand), held))
                    : held.get(running.indexOf(entry)))
        .toList();
  }

  /** In arithmetic on an aggregate, Riak takes the table's nth column for the nth running value. */
  private int placeOf(Expr operand) {
    return operand instanceof Expr.ColumnRef column
        ? keys + schema.indexOf(column.name())
        : running.indexOf(operand);
  }

  private Term result(int place, List<Term> row) {
    Term held = row.get(place);
    if (!(running.get(place) instanceof Expr.Aggregate aggregate)) {
      return held;
    }
    return switch (aggregate.function()) {
      case COUNT, SUM, MIN, MAX -> held;
      case AVG, MEAN ->
          real(held, 0) == 0 ? Term.NIL : Numbers.finite(real(held, 1) / real(held, 0));
      case STDDEV, STDDEV_SAMP -> deviation(held, real(held, 0) - 1);
      case STDDEV_POP -> deviation(held, real(held, 0));
    };
  }

  private static Term deviation(Term held, double divisor) {
    return real(held, 0) < 2 ? Term.NIL : Numbers.finite(Math.sqrt(real(held, 2) / divisor));
  }

  private static Term item(Term tuple, int index) {
    return ((Term.Tuple) tuple).items().get(index);
  }

  private static double real(Term tuple, int index) {
    return Numbers.real(item(tuple, index));
  }
}
