package levee.testbed.evaluation;

import levee.model.cost.Workload;
import levee.model.cost.Workload.Kind;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;

/** A SELECT of one station, with the workload that it truly is. */
record Query(String sql, Encoding encoding, TimeRange range, Workload workload) {
  /** What a query makes of its rows. */
  enum Shape {
    ALL_COLUMNS,
    /** The time and the first measurement. */
    ONE_MEASUREMENT,
    COUNT,
    ONE_GROUP,
    GROUP_PER_ROW,
    /** This and those below need Riak TS 3.0, or are too slow to measure on 1.5.2. */
    HOURLY,
    BUCKET_PER_ROW,
    /** All columns, with a LIMIT. */
    FIRST,
    /** All columns, with ORDER BY and a LIMIT. */
    SORTED_FIRST,
    /** All columns, with ORDER BY. */
    SORTED,
    MEDIAN,
    PERCENTILE;

    private boolean buffered() {
      return switch (this) {
        case FIRST, SORTED_FIRST, SORTED, MEDIAN, PERCENTILE -> true;
        default -> false;
      };
    }
  }

  private static final int LIMIT = 10;
  private static final long HOUR_MS = 3_600_000;

  private record Output(
      String select, String clauses, Kind kind, long rows, int columns, double rowBytes) {}

  /** The same statement, as Levee sends it when it transcodes. The workload stays the client's. */
  Query inTtb() {
    return new Query(sql, Encoding.TTB, range, workload);
  }

  static Query of(Table table, Series series, TimeRange range, Shape shape, Encoding encoding) {
    long rows = series.rows(range);
    int columns = table.columns().size();
    int shown = Math.min(3, columns);
    double rowBytes = series.width(0, columns);
    String measurement = table.columns().get(shown - 1).name();
    Output output =
        switch (shape) {
          case ALL_COLUMNS -> new Output("*", "", Kind.ROWS, rows, columns, rowBytes);
          case ONE_MEASUREMENT ->
              new Output(
                  shown < 3 ? "time" : "time, " + measurement,
                  "",
                  Kind.ROWS,
                  rows,
                  shown - 1,
                  series.width(1, shown));
          case COUNT -> new Output("COUNT(*)", "", Kind.AGGREGATE, 1, 1, 8);
          case ONE_GROUP ->
              new Output(
                  "station, COUNT(*)",
                  " GROUP BY station",
                  Kind.GROUPS,
                  Math.min(1, rows),
                  2,
                  series.width(0, 1) + 8);
          case GROUP_PER_ROW ->
              new Output("time, COUNT(*)", " GROUP BY time", Kind.GROUPS, rows, 2, 16);
          case HOURLY -> buckets(series, range, HOUR_MS, measurement);
          case BUCKET_PER_ROW -> buckets(series, range, 1, measurement);
          case FIRST ->
              new Output(
                  "*", " LIMIT " + LIMIT, Kind.ROWS, Math.min(LIMIT, rows), columns, rowBytes);
          case SORTED_FIRST ->
              new Output(
                  "*",
                  " ORDER BY " + measurement + " DESC LIMIT " + LIMIT,
                  Kind.ROWS,
                  Math.min(LIMIT, rows),
                  columns,
                  rowBytes);
          case SORTED ->
              new Output("*", " ORDER BY " + measurement, Kind.ROWS, rows, columns, rowBytes);
          case MEDIAN -> statistic("MEDIAN(" + measurement + ")");
          case PERCENTILE -> statistic("PERCENTILE_CONT(" + measurement + ", 0.95)");
        };
    long quantumMs = table.quantumMs();
    var workload =
        new Workload(
            rows,
            series.fullestQuantum(range, quantumMs),
            Math.floorDiv(range.toMs(), quantumMs) - Math.floorDiv(range.fromMs(), quantumMs) + 1,
            columns,
            rowBytes,
            output.kind(),
            output.rows(),
            output.columns(),
            output.rowBytes(),
            encoding == Encoding.PROTOBUF,
            shape.buffered());
    String sql = series.station().select(output.select(), table.name(), range) + output.clauses();
    return new Query(sql, encoding, range, workload);
  }

  private static Output buckets(Series series, TimeRange range, long widthMs, String measurement) {
    String bucket = "time(time, " + widthMs + "ms)";
    return new Output(
        bucket + ", AVG(" + measurement + ")",
        " GROUP BY " + bucket,
        Kind.GROUPS,
        series.filledBuckets(range, widthMs),
        2,
        16);
  }

  private static Output statistic(String select) {
    return new Output(select, "", Kind.ROWS, 1, 1, 8);
  }
}
