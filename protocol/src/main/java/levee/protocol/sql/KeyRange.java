package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Operator;
import org.jspecify.annotations.Nullable;

/** Splits a WHERE clause as Riak's compiler does: into a time range, a series, and filters. */
final class KeyRange {
  // In the order in which Riak holds them, which decides between two values for a key column.
  private final List<Condition> unused = new ArrayList<>(4);
  private @Nullable Comparison lowerBound;
  private @Nullable Comparison upperBound;
  private @Nullable TimeRange range;
  private Scan.@Nullable WideRange wideRange;

  private KeyRange() {}

  /** The scan that a checked clause gives, in which dates are already integers. */
  static Scan scan(Condition where, TableSchema schema, Shape shape, Statement.Select select)
      throws SqlException {
    KeyRange split = new KeyRange();
    Condition rest = where;
    // An AND that Riak's parser left on the left of another is a filter, whatever it holds.
    for (; rest instanceof Condition.And and; rest = and.right()) {
      split.unused.add(and.left());
    }
    split.unused.add(rest);
    Collections.reverse(split.unused);

    Quantum quantum = schema.quantum();
    if (quantum != null) {
      split.takeRange(quantum.column());
    }
    Value[] series = new Value[schema.seriesColumns().size()];
    for (int i = 0; i < series.length; i++) {
      series[i] = split.takeKey(schema.seriesColumns().get(i).name());
    }
    List<Condition> filters =
        split.unused.isEmpty() ? List.of() : Conditions.conjuncts(split.unused);
    if (select.version() != RiakVersion.TS_1_5 && !filters.isEmpty()) {
      filters = split.extendKeys(RedundantFilters.drop(filters, schema), schema);
    }
    return new Scan(schema, List.of(series), split.range, split.wideRange, filters, shape, select);
  }

  /** Adjusts the range to the keys that Riak TS 3.0 scans between, and gives the filters. */
  private List<Condition> extendKeys(List<Condition> filters, TableSchema schema)
      throws SqlException {
    ExtendedKeys keys = ExtendedKeys.of(filters, schema);
    if (lowerBound != null && upperBound != null) {
      setRange(
          keys.includesStart() ? with(lowerBound, Operator.GREATER_OR_EQUAL) : lowerBound,
          keys.includesEnd() ? with(upperBound, Operator.LESS_OR_EQUAL) : upperBound);
    }
    List<Condition> all = new ArrayList<>(filters);
    all.addAll(keys.asFilters(range));
    return Conditions.conjuncts(all);
  }

  private static Comparison with(Comparison bound, Operator operator) {
    return new Comparison(bound.column(), operator, bound.value());
  }

  private void takeRange(String time) throws SqlException {
    Comparison lower = null;
    Comparison upper = null;
    for (int i = 0; i < unused.size(); ) {
      Condition condition = unused.get(i);
      if (condition instanceof Condition.Or or && compares(or.left(), time)) {
        throw rejected("The time bounds used OR but must use AND.");
      }
      if (!(condition instanceof Comparison c && compares(c, time) && c.operator().isBound())) {
        i++;
        continue;
      }
      if (c.operator().holds(1)) {
        require(lower == null, "The lower time bound is specified more than once in the query.");
        lower = c;
      } else {
        require(upper == null, "The upper time bound is specified more than once in the query.");
        upper = c;
      }
      unused.remove(i);
    }
    if (lower == null && upper == null) {
      Comparison instant = takeInstant(time);
      setRange(instant, instant);
    } else if (upper == null) {
      throw rejected("Where clause has no upper bound.");
    } else if (lower == null) {
      throw rejected("Where clause has no lower bound.");
    } else {
      setRange(lower, upper);
    }
  }

  private Comparison takeInstant(String time) throws SqlException {
    Comparison instant = null;
    boolean nullTest = false;
    for (Condition condition : unused) {
      nullTest |= condition instanceof Condition.NullTest;
      if (condition instanceof Comparison c && equates(c, time)) {
        require(
            instant == null,
            "There must only be one equality filter on the quantum field in the Where clause when"
                + " a range is not specified, but more than one was specified.");
        instant = c;
      }
    }
    if (instant == null) {
      throw rejected("Neither upper or lower time bounds were specified in the query.");
    }
    require(!nullTest, "Riak takes a null test only beside a lower and an upper time bound.");
    unused.remove(instant);
    return instant;
  }

  private void setRange(Comparison lower, Comparison upper) throws SqlException {
    if (!ColumnType.TIMESTAMP.holds(lower.value()) || !ColumnType.TIMESTAMP.holds(upper.value())) {
      // Only EXPLAIN gets this far with such a bound.
      throw SqlException.crashing(INVALID_QUERY, "a time bound must be an integer or a date");
    }
    require(
        Integers.compare(lower.value(), upper.value()) <= 0,
        "The lower time bound is greater than the upper time bound.");
    lowerBound = lower;
    upperBound = upper;
    int skipFirst = lower.operator() == Operator.GREATER ? 1 : 0;
    int skipLast = upper.operator() == Operator.LESS ? 1 : 0;
    String empty = "The upper and lower boundaries are equal or adjacent. No results are possible.";
    if (lower.value() instanceof Value.Int from && upper.value() instanceof Value.Int to) {
      require(Long.compareUnsigned(to.value() - from.value(), skipFirst + skipLast) >= 0, empty);
      range = new TimeRange(from.value() + skipFirst, to.value() - skipLast);
      return;
    }
    BigInteger from = Integers.wide(lower.value()).add(BigInteger.valueOf(skipFirst));
    BigInteger to = Integers.wide(upper.value()).subtract(BigInteger.valueOf(skipLast));
    require(from.compareTo(to) <= 0, empty);
    Scan.WideRange wide = new Scan.WideRange(from, to);
    range = wide.clamped();
    wideRange = Math.max(from.bitLength(), to.bitLength()) < Long.SIZE ? null : wide;
  }

  private Value takeKey(String column) throws SqlException {
    for (int i = 0; i < unused.size(); i++) {
      if (unused.get(i) instanceof Comparison c && equates(c, column)) {
        unused.remove(i);
        if (i > 1) {
          // Riak hands on the conditions that it passed over in reverse.
          Collections.reverse(unused.subList(0, i));
        }
        return c.value();
      }
    }
    throw rejected("Each column of the partition key must have an equals clause in the query.");
  }

  private static boolean compares(Condition condition, String column) {
    return condition instanceof Comparison c && c.column().equals(column);
  }

  private static boolean equates(Comparison c, String column) {
    return c.operator() == Operator.EQUAL && c.column().equals(column);
  }

  private static void require(boolean condition, String message) throws SqlException {
    if (!condition) {
      throw rejected(message);
    }
  }

  private static SqlException rejected(String message) {
    return SqlException.rejected(INVALID_QUERY, message);
  }
}
