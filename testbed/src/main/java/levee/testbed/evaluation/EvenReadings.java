package levee.testbed.evaluation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.Station;

/**
 * Evenly spaced readings of random values, in columns of a chosen number and width.
 *
 * @param types of the columns after station, time and a double that is never NULL
 * @param filledShare of those columns' cells that are not NULL
 */
record EvenReadings(List<ColumnType> types, int textBytes, double filledShare, List<Gauge> gauges)
    implements Readings {

  record Gauge(long rowsPerDay, long rows) {
    private String name() {
      return "g" + rowsPerDay;
    }

    private long timeMs(long row) {
      return GeneratedSeries.START_MS + row * Duration.ofDays(1).toMillis() / rowsPerDay;
    }
  }

  @Override
  public List<Column> columns() {
    return Stream.concat(
            Stream.of(
                new Column("station", ColumnType.VARCHAR),
                new Column("time", ColumnType.TIMESTAMP),
                new Column("level", ColumnType.DOUBLE)),
            IntStream.range(0, types.size()).mapToObj(i -> new Column("c" + i, types.get(i))))
        .toList();
  }

  @Override
  public List<Station> stations() {
    return gauges.stream()
        .sorted(Comparator.comparingLong(Gauge::rows).reversed())
        .map(
            gauge ->
                new Station(
                    gauge.name(),
                    gauge.rows(),
                    new TimeRange(gauge.timeMs(0), gauge.timeMs(gauge.rows() - 1))))
        .toList();
  }

  @Override
  public Stream<List<Value>> rows() {
    var random = new Random(1);
    return gauges.stream()
        .flatMap(gauge -> LongStream.range(0, gauge.rows()).mapToObj(i -> row(gauge, i, random)));
  }

  private List<Value> row(Gauge gauge, long index, Random random) {
    var row = new ArrayList<Value>();
    row.add(Value.text(gauge.name()));
    row.add(new Value.Int(gauge.timeMs(index)));
    row.add(cell(ColumnType.DOUBLE, random));
    for (ColumnType type : types) {
      row.add(random.nextDouble() < filledShare ? cell(type, random) : Value.NULL);
    }
    return row;
  }

  private Value cell(ColumnType type, Random random) {
    return switch (type) {
      case DOUBLE -> new Value.Real(random.nextInt(100_000) / 100.0);
      case SINT64, TIMESTAMP -> new Value.Int(random.nextInt(1000));
      case BOOLEAN -> new Value.Bool(random.nextBoolean());
      case VARCHAR, BLOB ->
          Value.text(new String(random.ints(textBytes, 'a', 'z' + 1).toArray(), 0, textBytes));
    };
  }
}
