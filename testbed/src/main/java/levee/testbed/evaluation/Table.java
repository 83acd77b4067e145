package levee.testbed.evaluation;

import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.testbed.rivers.Readings;

/**
 * The table under test, as the evaluation knows it from the readings. No guard sees this.
 *
 * @param series the fullest first
 */
record Table(String name, int quantumDays, List<Column> columns, List<Series> series) {
  /** A calendar month in UTC, with the rows of all stations. */
  record Month(YearMonth name, TimeRange range, long rows) {}

  static Table of(String name, int quantumDays, Readings readings) {
    int columns = readings.columns().size();
    var builders = new HashMap<Value, Series.Builder>();
    try (Stream<List<Value>> rows = readings.rows()) {
      rows.forEachOrdered(
          row -> builders.computeIfAbsent(row.get(0), s -> new Series.Builder(columns)).add(row));
    }
    List<Series> series =
        readings.stations().stream()
            .map(s -> builders.getOrDefault(Value.text(s.name()), new Series.Builder(0)).build(s))
            .toList();
    return new Table(name, quantumDays, readings.columns(), series);
  }

  long quantumMs() {
    return Duration.ofDays(quantumDays).toMillis();
  }

  long rows() {
    return series.stream().mapToLong(one -> one.station().rows()).sum();
  }

  /** Every month from the first reading to the last. */
  List<Month> months() {
    long firstMs = series.stream().mapToLong(s -> s.station().span().fromMs()).min().orElseThrow();
    long lastMs = series.stream().mapToLong(s -> s.station().span().toMs()).max().orElseThrow();
    YearMonth first = YearMonth.from(Instant.ofEpochMilli(firstMs).atOffset(ZoneOffset.UTC));
    return Stream.iterate(first, month -> startMs(month) <= lastMs, month -> month.plusMonths(1))
        .map(this::month)
        .toList();
  }

  private Month month(YearMonth month) {
    var range = new TimeRange(startMs(month), startMs(month.plusMonths(1)) - 1);
    return new Month(month, range, series.stream().mapToLong(one -> one.rows(range)).sum());
  }

  private static long startMs(YearMonth month) {
    return month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
  }
}
