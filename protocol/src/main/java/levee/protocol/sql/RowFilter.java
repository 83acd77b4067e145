package levee.protocol.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import levee.protocol.schema.Column;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Comparison;

/** A scan's filters as a test of fetched rows. It passes the rows that Riak TS 3.0 does. */
public final class RowFilter {
  private final List<String> names;
  private final Predicate<IntFunction<Value>> test;

  /** The rows have these columns, among which is each that the scan {@link #tests}. */
  public RowFilter(Scan scan, List<Column> columns) {
    this.names = columns.stream().map(Column::name).toList();
    // The node gives up a scan whose filter it cannot read, and reports no rows.
    this.test =
        anyLeaf(scan, leaf -> leaf instanceof Comparison c && c.value() instanceof Value.BigInt)
            ? row -> false
            : untilOneIs(false, scan.filters());
  }

  public static boolean tests(Scan scan, String column) {
    return anyLeaf(scan, leaf -> Conditions.column(leaf).equals(column));
  }

  private static boolean anyLeaf(Scan scan, Predicate<Condition> test) {
    return scan.filters().stream().anyMatch(filter -> Conditions.any(filter, test));
  }

  /** The row gives the cell at each place. */
  public boolean passes(IntFunction<Value> row) {
    return test.test(row);
  }

  /** An OR is settled by one true part, and an AND by one false one. */
  private Predicate<IntFunction<Value>> untilOneIs(boolean settling, List<Condition> parts) {
    List<Predicate<IntFunction<Value>>> tests = new ArrayList<>(parts.size());
    parts.forEach(part -> tests.add(compile(part)));
    return row -> {
      for (Predicate<IntFunction<Value>> each : tests) {
        if (each.test(row) == settling) {
          return settling;
        }
      }
      return !settling;
    };
  }

  private Predicate<IntFunction<Value>> compile(Condition filter) {
    if (Conditions.isPair(filter)) {
      return untilOneIs(
          filter instanceof Condition.Or, Conditions.parts(List.of(filter), filter.getClass()));
    }
    int cell = names.indexOf(Conditions.column(filter));
    if (filter instanceof Condition.NullTest nullTest) {
      return row -> (row.apply(cell) instanceof Value.Null) == nullTest.isNull();
    }
    Comparison comparison = (Comparison) filter;
    Value value = upToZeroByte(comparison.value());
    return row -> comparison.operator().holds(compare(row.apply(cell), value));
  }

  /** NULL is less than any value. */
  private static int compare(Value cell, Value value) {
    return cell instanceof Value.Null ? -1 : ValueOrder.compare(cell, value);
  }

  /** The node reads a filter's string as C does, though not a row's. */
  static Value upToZeroByte(Value value) {
    if (value instanceof Value.Bytes bytes) {
      int end = bytes.value().toString(ISO_8859_1).indexOf(0);
      return end < 0 ? value : new Value.Bytes(bytes.value().substring(0, end));
    }
    return value;
  }
}
