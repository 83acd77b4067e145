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
    GROUP_PER_ROW
  }

  private record Output(
      String select, String grouping, Kind kind, long rows, int columns, double rowBytes) {}

  /** The same statement, as Levee sends it when it transcodes. The workload stays the client's. */
  Query inTtb() {
    return new Query(sql, Encoding.TTB, range, workload);
  }

  static Query of(Table table, Series series, TimeRange range, Shape shape, Encoding encoding) {
    long rows = series.rows(range);
    int columns = table.columns().size();
    int shown = Math.min(3, columns);
    double rowBytes = series.width(0, columns);
    Output output =
        switch (shape) {
          case ALL_COLUMNS -> new Output("*", "", Kind.ROWS, rows, columns, rowBytes);
          case ONE_MEASUREMENT ->
              new Output(
                  shown < 3 ? "time" : "time, " + table.columns().get(2).name(),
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
            false);
    String sql = series.station().select(output.select(), table.name(), range) + output.grouping();
    return new Query(sql, encoding, range, workload);
  }
}
