package levee.testbed.standin.store;

import java.util.function.Predicate;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;

/**
 * A scan's filters as a test of packed rows. In 1.5.2 NULL fails every comparison, even {@code !=}.
 * In 3.0 it is less than any value.
 */
final class Filters {
  private Filters() {}

  static Predicate<byte[]> of(Scan scan) {
    return scan.filters().stream()
        .map(filter -> compile(filter, scan))
        .reduce(row -> true, Predicate::and);
  }

  private static Predicate<byte[]> compile(Condition condition, Scan scan) {
    TableSchema schema = scan.schema();
    if (condition instanceof Condition.And and) {
      return compile(and.left(), scan).and(compile(and.right(), scan));
    } else if (condition instanceof Condition.Or or) {
      return compile(or.left(), scan).or(compile(or.right(), scan));
    } else if (condition instanceof Condition.NullTest test) {
      int cell = schema.indexOf(test.column());
      if (!schema.nullable().contains(test.column())) {
        return row -> !test.isNull();
      }
      return row -> (PackedRows.cell(row, cell) instanceof Value.Null) == test.isNull();
    }
    var comparison = (Condition.Comparison) condition;
    int cell = schema.indexOf(comparison.column());
    return row -> {
      Value value = PackedRows.cell(row, cell);
      return value instanceof Value.Null
          ? scan.version() == RiakVersion.TS_3_0 && comparison.operator().holds(-1)
          : comparison.operator().holds(Values.compare(value, comparison.value()));
    };
  }
}
