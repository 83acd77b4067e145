package levee.testbed.firstsight;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.GeneratedTable.Layout;

/**
 * One kind of harmless query, and the series of which it is asked. No two kinds share a series.
 *
 * @param seriesFactor quick queries get more series, to outweigh the CPU clock's 10 ms ticks
 */
record HarmlessKind(
    String name, GeneratedSeries first, double seriesFactor, String selectList, String filter) {
  private static final Duration QUARTER_HOUR = Duration.ofMinutes(15);
  private static final Duration DAY = Duration.ofDays(1);
  private static final GeneratedTable METERS =
      new GeneratedTable("firstsight_meters", 1, Layout.METER);
  private static final GeneratedTable RIVERS =
      new GeneratedTable("firstsight_rivers", 7, Layout.RIVER);
  private static final GeneratedTable DAILY =
      new GeneratedTable("firstsight_daily", 30, Layout.METER);
  private static final long START_OF_1971_MS = 365 * DAY.toMillis();

  static final List<HarmlessKind> ALL =
      List.of(
          all("a meter's day", new GeneratedSeries(METERS, "day", QUARTER_HOUR, 96), 10),
          all("a meter's week", new GeneratedSeries(METERS, "week", QUARTER_HOUR, 672), 3),
          all("a river's month", month("month"), 1),
          all("a year of daily rows", new GeneratedSeries(DAILY, "year", DAY, 365), 3),
          all(
              "50 years of daily rows",
              new GeneratedSeries(DAILY, "decades", START_OF_1971_MS, DAY, 18_263),
              0.2),
          new HarmlessKind("COUNT of the month", month("counted"), 1, "COUNT(*)", ""),
          new HarmlessKind(
              "a tenth of the month", month("filtered"), 1, "*", " AND level > 900.0"));

  private static HarmlessKind all(String name, GeneratedSeries first, double seriesFactor) {
    return new HarmlessKind(name, first, seriesFactor, "*", "");
  }

  private static GeneratedSeries month(String station) {
    return new GeneratedSeries(RIVERS, station, QUARTER_HOUR, 2880);
  }

  List<GeneratedSeries> series(int usualCount) {
    return IntStream.range(0, (int) Math.max(2, Math.round(usualCount * seriesFactor)))
        .mapToObj(first::numbered)
        .toList();
  }

  String sql(GeneratedSeries series) {
    return series.select(selectList, series.span()) + filter;
  }
}
