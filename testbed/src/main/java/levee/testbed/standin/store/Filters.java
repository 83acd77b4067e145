package levee.testbed.standin.store;

import java.util.function.Predicate;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;

/** A scan's filters as a test of packed rows. NULL fails every comparison, even {@code !=}. */
final class Filters {
  private Filters() {}

  static Predicate<byte[]> of(Scan scan) {
    return scan.filters().stream()
        .map(filter -> compile(filter, scan.schema()))
        .reduce(row -> true, Predicate::and);
  }

  private static Predicate<byte[]> compile(Condition condition, TableSchema schema) {
    if (condition instanceof Condition.And and) {
      return compile(and.left(), schema).and(compile(and.right(), schema));
    } else if (condition instanceof Condition.Or or) {
      return compile(or.left(), schema).or(compile(or.right(), schema));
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
      return !(value instanceof Value.Null)
          && comparison.operator().holds(Values.compare(value, comparison.value()));
    };
  }
}
