package levee.protocol.schema;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Converts between a schema and Riak's answer to DESCRIBE, which has a row for each column. */
final class DescribeRows {
  static final List<Column> COLUMNS =
      List.of(
          new Column("Column", ColumnType.VARCHAR),
          new Column("Type", ColumnType.VARCHAR),
          new Column("Nullable", ColumnType.BOOLEAN),
          new Column("Partition Key", ColumnType.SINT64),
          new Column("Local Key", ColumnType.SINT64),
          new Column("Interval", ColumnType.SINT64),
          new Column("Unit", ColumnType.VARCHAR),
          new Column("Sort Order", ColumnType.VARCHAR));

  private static final int NAME = 0;
  private static final int TYPE = 1;
  private static final int NULLABLE = 2;
  private static final int PARTITION_KEY = 3;
  private static final int LOCAL_KEY = 4;
  private static final int INTERVAL = 5;
  private static final int UNIT = 6;
  private static final int SORT_ORDER = 7;

  private DescribeRows() {}

  static TableSchema read(String table, List<List<Value>> rows) {
    List<Column> columns = new ArrayList<>();
    Set<String> nullable = new HashSet<>();
    SortedMap<Long, Column> series = new TreeMap<>();
    SortedMap<Long, KeyColumn> localKey = new TreeMap<>();
    Quantum quantum = null;
    for (List<Value> row : rows) {
      if (row.size() < COLUMNS.size()) {
        throw unreadable("a row has " + row.size() + " cells, not " + COLUMNS.size());
      }
      Column column = new Column(text(row, NAME), constant(ColumnType.class, row, TYPE));
      columns.add(column);
      if (row.get(NULLABLE) instanceof Value.Bool flag && flag.value()) {
        nullable.add(column.name());
      }
      KeyColumn.Order order =
          row.get(SORT_ORDER) instanceof Value.Null
              ? KeyColumn.Order.DEFAULT
              : constant(KeyColumn.Order.class, row, SORT_ORDER);
      if (row.get(LOCAL_KEY) instanceof Value.Int position) {
        localKey.put(position.value(), new KeyColumn(column, order));
      }
      if (row.get(INTERVAL) instanceof Value.Int interval) {
        String unit = text(row, UNIT);
        if (unit.length() != 1) {
          throw unreadable("the quantum's unit is not one letter");
        }
        boolean descending = order == KeyColumn.Order.DESC;
        quantum = new Quantum(column.name(), interval.value(), unit.charAt(0), descending);
      } else if (row.get(PARTITION_KEY) instanceof Value.Int position) {
        series.put(position.value(), column);
      }
    }
    if (localKey.isEmpty() || (series.isEmpty() && quantum == null)) {
      throw unreadable("there is no primary key");
    }
    return new TableSchema(
        table,
        columns,
        nullable,
        List.copyOf(series.values()),
        quantum,
        List.copyOf(localKey.values()));
  }

  static List<List<Value>> write(TableSchema schema) {
    return schema.columns().stream().map(column -> row(schema, column)).toList();
  }

  private static List<Value> row(TableSchema schema, Column column) {
    int local = schema.localKey().stream().map(KeyColumn::column).toList().indexOf(column);
    KeyColumn.Order order =
        local < 0 ? KeyColumn.Order.DEFAULT : schema.localKey().get(local).order();
    int partition = schema.seriesColumns().indexOf(column);
    Value interval = Value.NULL;
    Value unit = Value.NULL;
    Quantum quantum = schema.quantum();
    if (quantum != null && quantum.column().equals(column.name())) {
      partition = schema.seriesColumns().size();
      interval = new Value.Int(quantum.interval());
      unit = Value.text(String.valueOf(quantum.unit()));
    }
    return List.of(
        Value.text(column.name()),
        Value.text(column.type().name().toLowerCase(Locale.ROOT)),
        new Value.Bool(schema.nullable().contains(column.name())),
        position(partition),
        position(local),
        interval,
        unit,
        order == KeyColumn.Order.DEFAULT ? Value.NULL : Value.text(order.name()));
  }

  private static Value position(int index) {
    return index < 0 ? Value.NULL : new Value.Int(index + 1L);
  }

  private static String text(List<Value> row, int cell) {
    if (row.get(cell) instanceof Value.Bytes bytes) {
      return bytes.value().toStringUtf8();
    }
    throw unreadable(COLUMNS.get(cell).name() + " is not text");
  }

  private static <E extends Enum<E>> E constant(Class<E> type, List<Value> row, int cell) {
    String text = text(row, cell);
    for (E constant : type.getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(text)) {
        return constant;
      }
    }
    throw unreadable("unknown " + COLUMNS.get(cell).name() + " " + text);
  }

  private static IllegalArgumentException unreadable(String why) {
    return new IllegalArgumentException("cannot read the answer to DESCRIBE: " + why);
  }
}
