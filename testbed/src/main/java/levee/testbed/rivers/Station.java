package levee.testbed.rivers;

import levee.protocol.schema.TimeRange;

/** A gauge: one series, whose span runs from its first reading to its last. */
public record Station(String name, long rows, TimeRange span) {
  /** A query for this station's readings in a range. */
  public String select(String selectList, String table, TimeRange range) {
    return "SELECT %s FROM %s WHERE station = '%s' AND time >= %s AND time <= %s"
        .formatted(selectList, table, name.replace("'", "''"), range.fromMs(), range.toMs());
  }
}
