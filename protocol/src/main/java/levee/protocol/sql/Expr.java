package levee.protocol.sql;

import java.util.List;
import levee.protocol.schema.Value;

/** An entry of a select list, or a part of one. */
public sealed interface Expr {
  /** The {@code *} of {@code SELECT *} and of {@code COUNT(*)}. */
  Expr ALL = new AllColumns();

  Expr COUNT_ALL = new Aggregate(Function.COUNT, ALL);

  record AllColumns() implements Expr {}

  record ColumnRef(String name) implements Expr {}

  record Literal(Value value) implements Expr {}

  record Negate(Expr operand) implements Expr {}

  /**
   * The operands are in the order in which Riak computes. It swaps them when only the right one is
   * a column, so {@code 1 - level} is {@code level - 1}. Integers divide as integers.
   *
   * @param operator one of + - * /
   */
  record Arithmetic(char operator, Expr left, Expr right) implements Expr {}

  record Aggregate(Function function, Expr argument) implements Expr {}

  /**
   * {@code time(column, width)}: the column's value, rounded towards 0 to a multiple of the width.
   */
  record TimeBucket(String column, long widthMs) implements Expr {}

  /** {@code now()}: the node's clock. */
  record Now() implements Expr {}

  /**
   * A value that is picked from a column's sorted values.
   *
   * @param fraction from 0 to 1, for the two percentiles; otherwise 0
   */
  record OrderStatistic(Statistic statistic, String column, double fraction) implements Expr {}

  /**
   * A call that has none of the forms above. In a {@link Scan} it can only be TIME, either of a
   * computed time or with a width that depends on the row.
   *
   * @param function in upper case
   */
  record Call(String function, List<Expr> arguments) implements Expr {
    static final String TIME = "TIME";
    static final String NOW = "NOW";
  }

  enum Statistic {
    MEDIAN,
    MODE,
    PERCENTILE_DISC,
    PERCENTILE_CONT
  }

  /** MEAN is AVG, and STDDEV is STDDEV_SAMP, but each gives its own name to its column. */
  enum Function {
    COUNT,
    SUM,
    AVG,
    MEAN,
    MIN,
    MAX,
    STDDEV,
    STDDEV_SAMP,
    STDDEV_POP
  }
}
