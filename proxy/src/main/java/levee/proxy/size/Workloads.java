package levee.proxy.size;

import java.util.List;
import levee.model.cost.Workload;
import levee.model.density.TableDensity;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;

/** Describes a scan of so many rows in the cost model's terms. */
final class Workloads {
  /** The width of text in a table of which no row has been seen. */
  private static final int UNSEEN_TEXT_BYTES = 32;

  private static final int SHORT_TEXT_BYTES = 8;

  private Workloads() {}

  static Workload of(IndexedScan subject, long rows, long perQuantum, Encoding encoding) {
    Shape shape = subject.scan().shape();
    TableSchema schema = subject.scan().schema();
    double rowBytes = rowBytes(subject);
    return new Workload(
        rows,
        perQuantum,
        subject.scan().quanta(),
        schema.columns().size(),
        rowBytes,
        switch (shape.kind()) {
          case ROWS -> Workload.Kind.ROWS;
          case AGGREGATE -> Workload.Kind.AGGREGATE;
          case GROUPS -> Workload.Kind.GROUPS;
        },
        switch (shape.kind()) {
          case ROWS -> Math.max(0, Math.min(rows, shape.limit().orElse(rows)));
          case AGGREGATE -> 1;
          case GROUPS -> groups(schema, subject.series().table(), shape.groupBy(), rows);
        },
        shape.columns().size(),
        returnedBytes(schema.columns(), shape.columns(), rowBytes),
        encoding == Encoding.PROTOBUF,
        shape.buffered());
  }

  /** One of Levee's own queries in TTB: a count, or else a sample of whole rows. */
  static Workload own(IndexedScan subject, long rows, long perQuantum, long quanta, boolean count) {
    int columns = subject.scan().schema().columns().size();
    double rowBytes = rowBytes(subject);
    return new Workload(
        rows,
        perQuantum,
        quanta,
        columns,
        rowBytes,
        count ? Workload.Kind.AGGREGATE : Workload.Kind.ROWS,
        count ? 1 : rows,
        count ? 3 : columns,
        count ? 3 * Long.BYTES : rowBytes,
        false,
        false);
  }

  static Workload encoded(Workload w, Encoding encoding) {
    return new Workload(
        w.rowsMatched(),
        w.rowsPerQuantum(),
        w.quanta(),
        w.tableColumns(),
        w.rowBytes(),
        w.kind(),
        w.rowsReturned(),
        w.columnsReturned(),
        w.returnedRowBytes(),
        encoding == Encoding.PROTOBUF,
        w.buffered());
  }

  static int valueBytes(List<Value> row) {
    int total = 0;
    for (Value value : row) {
      if (value instanceof Value.Bytes bytes) {
        total += bytes.value().size();
      } else if (value instanceof Value.Bool) {
        total += 1;
      } else if (!(value instanceof Value.Null)) {
        total += Long.BYTES;
      }
    }
    return total;
  }

  static double rowBytes(IndexedScan subject) {
    double known = subject.series().rowBytes();
    return Double.isNaN(known)
        ? width(subject.scan().schema().columns(), UNSEEN_TEXT_BYTES)
        : known;
  }

  /** Any one text column may be the wide one. */
  private static double returnedBytes(List<Column> table, List<Column> returned, double rowBytes) {
    if (returned.equals(table)) {
      return rowBytes;
    }
    double textBytes = Math.max(SHORT_TEXT_BYTES, rowBytes - width(table, 0));
    return Math.min(width(returned, textBytes), rowBytes * returned.size());
  }

  private static double width(List<Column> columns, double textBytes) {
    double total = 0;
    for (int i = 0; i < columns.size(); i++) {
      total +=
          switch (columns.get(i).type()) {
            case VARCHAR, BLOB -> textBytes;
            case BOOLEAN -> 1;
            case SINT64, DOUBLE, TIMESTAMP -> Long.BYTES;
          };
    }
    return total;
  }

  /** As many as rows, unless the key, a type or the rows seen so far show fewer. */
  private static long groups(TableSchema schema, TableDensity table, List<String> by, long rows) {
    double seenTogether = table.groupsPerRow(groupingKey(by));
    double inSample = 1;
    double flags = 1;
    boolean onlyFlags = true;
    for (String name : by) {
      Column column = schema.column(name);
      if (column == null || schema.seriesColumns().contains(column)) {
        continue;
      }
      if (column.type() == ColumnType.BOOLEAN) {
        flags *= 3;
      } else {
        double seen = isKey(schema, name) ? Double.NaN : table.groupsPerRow(name);
        inSample *= RowSampler.ROWS * (Double.isNaN(seen) ? 1 : seen);
        onlyFlags = false;
      }
    }
    if (onlyFlags) {
      return (long) Math.min((double) rows, flags);
    }
    double perRow = Double.isNaN(seenTogether) ? flags * inSample / RowSampler.ROWS : seenTogether;
    return Math.min(rows, (long) Math.ceil(perRow * (double) Math.max(rows, RowSampler.ROWS)));
  }

  /** A column's name holds no line break. */
  static String groupingKey(List<String> columns) {
    return String.join("\n", columns);
  }

  static boolean isKey(TableSchema schema, String column) {
    for (KeyColumn key : schema.localKey()) {
      if (key.column().name().equals(column)) {
        return true;
      }
    }
    return false;
  }
}
