package levee.model.cost;

import levee.model.cost.Workload.Kind;

/** Queries of an eight-column table with 2,016 rows to the quantum. */
final class Workloads {
  private Workloads() {}

  static Workload select(long rows, boolean protobuf) {
    return new Workload(
        rows, 2016, 1 + rows / 2016, 8, 55, Kind.ROWS, rows, 8, 55, protobuf, false);
  }

  static Workload count(long rows) {
    return new Workload(rows, 2016, 1 + rows / 2016, 8, 55, Kind.AGGREGATE, 1, 1, 8, false, false);
  }

  static Workload firstTen(long rows) {
    return new Workload(rows, 2016, 1 + rows / 2016, 8, 55, Kind.ROWS, 10, 8, 55, false, true);
  }
}
