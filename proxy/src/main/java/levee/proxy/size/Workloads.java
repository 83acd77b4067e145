package levee.proxy.size;

import java.util.List;
import java.util.stream.Collectors;
import levee.model.cost.Workload;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import org.jspecify.annotations.Nullable;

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

  /** As many as rows, unless the series' key, a type, the range or replies show fewer. */
  private static long groups(Scan scan, long rows, double groupsPerRow) {
    double shown = Double.isNaN(groupsPerRow) ? 1 : groupsPerRow;
    return (long) Math.min(mostGroups(scan), Math.ceil((double) rows * shown));
  }

  private static double mostGroups(Scan scan) {
    double most = 1;
    for (Expr key : scan.shape().groupBy()) {
      most *= mostValues(scan, key);
    }
    return most;
  }

  private static double mostValues(Scan scan, Expr key) {
    Column column = scan.schema().column(columnOf(key));
    if (column == null || scan.schema().seriesColumns().contains(column)) {
      return 1;
    }
    if (key instanceof Expr.TimeBucket bucket && column.type() == ColumnType.TIMESTAMP) {
      TimeRange times = times(scan, column);
      long buckets =
          times == null
              ? 1
              : Math.abs(times.toMs() / bucket.widthMs() - times.fromMs() / bucket.widthMs()) + 1;
      return (double) buckets + (scan.schema().nullable().contains(column.name()) ? 1 : 0);
    }
    return column.type() == ColumnType.BOOLEAN ? 3 : Double.POSITIVE_INFINITY;
  }

  private static String columnOf(Expr key) {
    return key instanceof Expr.TimeBucket bucket ? bucket.column() : ((Expr.ColumnRef) key).name();
  }

  /** Whether its range says how many groups it has, so that replies of other series need not. */
  static boolean hasGroupsByRange(Scan scan) {
    return scan.shape().groupBy().stream().anyMatch(Expr.TimeBucket.class::isInstance)
        && Double.isFinite(mostGroups(scan));
  }

  /** A column's name holds no line break. */
  static String groupingKey(Scan scan) {
    return scan.shape().groupBy().stream()
        .map(
            key ->
                key instanceof Expr.TimeBucket bucket
                    ? "time(" + bucket.column() + ", " + bucket.widthMs() + ")"
                    : columnOf(key))
        .collect(Collectors.joining("\n"));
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
    TimeRange times = times(scan, last);
    return times == null ? 0 : times.widthMs();
  }

  /** What the range and the filters leave of a timestamp column's values; null if nothing. */
  private static @Nullable TimeRange times(Scan scan, Column column) {
    Quantum quantum = scan.schema().quantum();
    TimeRange range =
        scan.range() != null && quantum != null && quantum.column().equals(column.name())
            ? scan.range().clamped()
            : TimeRange.ALL;
    long fromMs = range.fromMs();
    long toMs = range.toMs();
    for (Condition filter : scan.filters()) {
      if (filter instanceof Condition.Comparison comparison
          && comparison.column().equals(column.name())
          && comparison.value() instanceof Value.Int limit) {
        fromMs = comparison.operator().holds(-1) ? fromMs : Math.max(fromMs, limit.value());
        toMs = comparison.operator().holds(1) ? toMs : Math.min(toMs, limit.value());
      }
    }
    return toMs < fromMs ? null : new TimeRange(fromMs, toMs);
  }
}
