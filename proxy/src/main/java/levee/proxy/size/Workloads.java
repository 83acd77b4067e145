package levee.proxy.size;

import java.util.List;
import levee.model.cost.Workload;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;

/** Describes a scan of so many rows in the cost model's terms. */
final class Workloads {
  private Workloads() {}

  /** For a GROUP BY, {@code groupsPerRow} is NaN if it is not known. */
  static Workload of(
      Scan scan,
      Encoding encoding,
      long rows,
      long perQuantum,
      double rowBytes,
      double groupsPerRow) {
    Shape shape = scan.shape();
    return new Workload(
        rows,
        Math.max(perQuantum, rows / Math.max(1, scan.quanta())),
        scan.quanta(),
        scan.schema().columns().size(),
        rowBytes,
        switch (shape.kind()) {
          case ROWS, ORDER_STATISTICS -> Workload.Kind.ROWS;
          case AGGREGATE -> Workload.Kind.AGGREGATE;
          case GROUPS -> Workload.Kind.GROUPS;
        },
        switch (shape.kind()) {
          case ROWS -> Math.max(0, Math.min(rows, shape.limit().orElse(rows)));
          case AGGREGATE, ORDER_STATISTICS -> 1;
          case GROUPS -> groups(scan, rows, groupsPerRow);
        },
        shape.columns().size(),
        RowWidths.returned(scan, rowBytes),
        encoding == Encoding.PROTOBUF,
        shape.buffered());
  }

  /** As many as rows, unless the series' key, a type or replies show fewer. */
  private static long groups(Scan scan, long rows, double groupsPerRow) {
    double most = 1;
    for (Expr group : scan.shape().groupBy()) {
      Column column = scan.schema().column(((Expr.ColumnRef) group).name());
      if (column != null && !scan.schema().seriesColumns().contains(column)) {
        most *= column.type() == ColumnType.BOOLEAN ? 3 : Double.POSITIVE_INFINITY;
      }
    }
    return (long)
        Math.min(most, Math.ceil((double) rows * (Double.isNaN(groupsPerRow) ? 1 : groupsPerRow)));
  }

  /** A column's name holds no line break. */
  static String groupingKey(Scan scan) {
    return String.join(
        "\n",
        scan.shape().groupBy().stream().map(group -> ((Expr.ColumnRef) group).name()).toList());
  }

  /**
   * The most rows that the table's key leaves room for: one, or one a millisecond if it ends with a
   * time that the query bounds. Else {@link Long#MAX_VALUE}.
   */
  static long rowsByKey(Scan scan) {
    List<KeyColumn> key = scan.schema().localKey();
    int openColumns = key.size() - scan.series().size();
    Column last = key.get(key.size() - 1).column();
    if (openColumns != 1 || last.type() != ColumnType.TIMESTAMP) {
      return openColumns == 0 ? 1 : Long.MAX_VALUE;
    }
    TimeRange range = scan.range() == null ? TimeRange.ALL : scan.range().clamped();
    long fromMs = range.fromMs();
    long toMs = range.toMs();
    for (Condition filter : scan.filters()) {
      if (filter instanceof Condition.Comparison comparison
          && comparison.column().equals(last.name())
          && comparison.value() instanceof Value.Int limit) {
        fromMs = comparison.operator().holds(-1) ? fromMs : Math.max(fromMs, limit.value());
        toMs = comparison.operator().holds(1) ? toMs : Math.min(toMs, limit.value());
      }
    }
    return toMs < fromMs ? 0 : toMs - fromMs + 1;
  }
}
