package levee.testbed.statements;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.SqlWriter;

/** Reads back what a write touched, in a table whose rows start with a varchar and the time. */
record WriteProof(Oracle oracle, PlantedTable table) {
  /** Looks at the row of an INSERT only if it has no other, which might share its key. */
  Optional<String> missing(List<List<Value>> rows) throws IOException {
    return rows.size() == 1 && isReadable(rows.get(0)) && !rowsAt(rows.get(0)).equals(rows)
        ? Optional.of("the table does not hold " + rows)
        : Optional.empty();
  }

  Optional<String> remaining(List<Value> key) throws IOException {
    return isReadable(key) && !rowsAt(key).isEmpty()
        ? Optional.of("the table still holds " + key)
        : Optional.empty();
  }

  private static boolean isReadable(List<Value> key) {
    return key.get(0) instanceof Value.Bytes && key.get(1) instanceof Value.Int;
  }

  private List<List<Value>> rowsAt(List<Value> key) throws IOException {
    long ms = ((Value.Int) key.get(1)).value();
    return oracle.rows(SqlWriter.rows(table.schema(), key.subList(0, 1), new TimeRange(ms, ms)));
  }
}
