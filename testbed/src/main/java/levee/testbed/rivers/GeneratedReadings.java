package levee.testbed.rivers;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;

/**
 * Seeded readings in the shape of the published study's: 28 months, stations whose densities differ
 * a thousandfold, and a three-month flood in which every gauge reports several times as often. Each
 * station also has one outage.
 */
public final class GeneratedReadings implements Readings {
  public static final int STUDY_STATIONS = 70;
  public static final TimeRange SPAN = between("2015-01-01", "2017-05-01");
  public static final TimeRange FLOOD = between("2016-10-01", "2017-01-01");

  private static final long DAY_MS = 86_400_000;
  private static final double DENSITY_SPREAD = 1000;
  private static final int FLOOD_FACTOR = 5;
  private static final int MAX_OUTAGE_DAYS = 20;
  private static final long MAX_ROWS = 100_000_000;

  private final List<Gauge> gauges = new ArrayList<>();
  private final List<Station> stations;

  /** Makes about {@code rows} readings in all. */
  public GeneratedReadings(long seed, int stationCount, long rows) {
    if (stationCount < 1 || stationCount > 10_000 || rows < 1 || rows > MAX_ROWS) {
      throw new IllegalArgumentException(
          "can generate 1 to 10,000 stations, and 1 to 100,000,000 rows");
    }
    var random = new SplittableRandom(seed);
    double[] weights = new double[stationCount];
    double totalWeight = 0;
    for (int i = 0; i < stationCount; i++) {
      weights[i] = Math.pow(DENSITY_SPREAD, -i / Math.max(1.0, stationCount - 1));
      totalWeight += weights[i];
    }
    double weightedMs = widthMs(SPAN) + (FLOOD_FACTOR - 1.0) * widthMs(FLOOD);
    for (int i = 0; i < stationCount; i++) {
      long stepMs = Math.round(weightedMs / (rows * weights[i] / totalWeight));
      long outageFromMs = random.nextLong(SPAN.fromMs() + DAY_MS, SPAN.toMs());
      var outage =
          new TimeRange(outageFromMs, outageFromMs + random.nextLong(MAX_OUTAGE_DAYS * DAY_MS));
      String name = String.format(Locale.ROOT, "gauge-%02d", i + 1);
      gauges.add(new Gauge(name, stepMs, outage, random.nextLong()));
    }
    stations =
        gauges.stream()
            .map(Gauge::station)
            .sorted(Comparator.comparingLong(Station::rows).reversed())
            .toList();
  }

  @Override
  public List<Column> columns() {
    return List.of(
        new Column("station", ColumnType.VARCHAR),
        new Column("time", ColumnType.TIMESTAMP),
        new Column("level", ColumnType.DOUBLE),
        new Column("flow", ColumnType.DOUBLE),
        new Column("temperature", ColumnType.DOUBLE),
        new Column("battery", ColumnType.SINT64),
        new Column("verified", ColumnType.BOOLEAN),
        new Column("quality", ColumnType.VARCHAR));
  }

  @Override
  public List<Station> stations() {
    return stations;
  }

  @Override
  public Stream<List<Value>> rows() {
    // Unlike flatMap, this never buffers a whole station.
    return gauges.stream().mapMulti((gauge, sink) -> gauge.rows().forEachOrdered(sink));
  }

  private static TimeRange between(String firstDay, String endDay) {
    return new TimeRange(startMs(firstDay), startMs(endDay) - 1);
  }

  private static long startMs(String day) {
    return Instant.parse(day + "T00:00:00Z").toEpochMilli();
  }

  private static long widthMs(TimeRange range) {
    return range.toMs() - range.fromMs() + 1;
  }

  private static boolean within(TimeRange range, long timeMs) {
    return range.fromMs() <= timeMs && timeMs <= range.toMs();
  }

  private record Gauge(String name, long stepMs, TimeRange outage, long seed) {
    LongStream times() {
      return LongStream.iterate(SPAN.fromMs(), timeMs -> timeMs <= SPAN.toMs(), this::after)
          .filter(timeMs -> !within(outage, timeMs));
    }

    private long after(long timeMs) {
      return timeMs + (within(FLOOD, timeMs) ? stepMs / FLOOD_FACTOR : stepMs);
    }

    Station station() {
      var times = times().summaryStatistics();
      return new Station(name, times.getCount(), new TimeRange(times.getMin(), times.getMax()));
    }

    Stream<List<Value>> rows() {
      var random = new SplittableRandom(seed);
      Value station = Value.text(name);
      return times().mapToObj(timeMs -> row(station, timeMs, random));
    }

    private static List<Value> row(Value station, long timeMs, SplittableRandom random) {
      double winter = Math.cos(2 * Math.PI * (timeMs - SPAN.fromMs()) / (365.25 * DAY_MS));
      double level = 1.5 + 0.5 * winter + (within(FLOOD, timeMs) ? 3 : 0) + random.nextDouble(0.2);
      boolean verified = random.nextInt(10) > 0;
      return List.of(
          station,
          new Value.Int(timeMs),
          hundredths(level),
          hundredths(12 * Math.pow(level, 1.6)),
          random.nextInt(50) == 0 ? Value.NULL : hundredths(12 - 9 * winter + random.nextDouble()),
          new Value.Int(random.nextInt(60, 101)),
          new Value.Bool(verified),
          Value.text(verified ? "good" : "estimated"));
    }

    private static Value hundredths(double value) {
      return new Value.Real(Math.round(value * 100) / 100.0);
    }
  }
}
