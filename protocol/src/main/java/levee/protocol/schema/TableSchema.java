package levee.protocol.schema;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and keys.
 *
 * @param nullable the names of the columns that may hold NULL
 * @param seriesColumns the partition key less its quantum: their values name a series
 * @param quantum null if a series is a single partition
 * @param localKey starts with the series columns, then the quantum's column
 */
public record TableSchema(
    String name,
    List<Column> columns,
    Set<String> nullable,
    List<Column> seriesColumns,
    @Nullable Quantum quantum,
    List<KeyColumn> localKey) {

  public TableSchema {
    columns = List.copyOf(columns);
    nullable = Set.copyOf(nullable);
    seriesColumns = List.copyOf(seriesColumns);
    localKey = List.copyOf(localKey);
  }

  /**
   * Reads the rows with which Riak answers DESCRIBE.
   *
   * @throws IllegalArgumentException if they describe no table
   */
  public static TableSchema fromDescribe(String table, List<List<Value>> rows) {
    return DescribeRows.read(table, rows);
  }

  /** The columns of Riak's answer to DESCRIBE. */
  public static List<Column> describeColumns() {
    return DescribeRows.COLUMNS;
  }

  /** The rows with which Riak answers DESCRIBE for this table. */
  public List<List<Value>> describe() {
    return DescribeRows.write(this);
  }

  /** The position of a column in a row, or -1. */
  public int indexOf(String column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(column)) {
        return i;
      }
    }
    return -1;
  }

  public @Nullable Column column(String column) {
    int index = indexOf(column);
    return index < 0 ? null : columns.get(index);
  }
}
