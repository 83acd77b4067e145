package levee.proxy.query;

import java.util.List;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** What an INSERT or a DELETE does to a table if it succeeds. */
public sealed interface RowChange {
  /** Each row has every column, in the table's order. */
  record Inserted(TableSchema schema, List<List<Value>> rows) implements RowChange {}

  record Deleted(TableSchema schema, List<Value> localKey) implements RowChange {}
}
