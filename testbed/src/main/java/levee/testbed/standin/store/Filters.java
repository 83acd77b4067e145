package levee.testbed.standin.store;

import java.util.List;
import java.util.function.Predicate;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;

/** A scan's filters as a test of rows. NULL fails every comparison, even {@code !=}. */
final class Filters {
  private Filters() {}

  static Predicate<List<Value>> of(Scan scan) {
    return scan.filters().stream()
        .map(filter -> compile(filter, scan.schema()))
        .reduce(row -> true, Predicate::and);
  }

  private static Predicate<List<Value>> compile(Condition condition, TableSchema schema) {
    if (condition instanceof Condition.And and) {
      return compile(and.left(), schema).and(compile(and.right(), schema));
    } else if (condition instanceof Condition.Or or) {
      return compile(or.left(), schema).or(compile(or.right(), schema));
    } else if (condition instanceof Condition.NullTest test) {
      int cell = schema.indexOf(test.column());
      return row -> (row.get(cell) instanceof Value.Null) == test.isNull();
    }
    var comparison = (Condition.Comparison) condition;
    int cell = schema.indexOf(comparison.column());
    return row ->
        !(row.get(cell) instanceof Value.Null)
            && comparison.operator().holds(Values.compare(row.get(cell), comparison.value()));
  }
}
