package levee.testbed.slicing;

import java.time.Duration;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.GeneratedTable.Layout;

/** The series that the trials read. */
final class TrialData {
  private static final GeneratedTable WEEKLY =
      new GeneratedTable("slicing_weekly", 7, Layout.RIVER);

  /** Seven-day quanta are counted from 1970, and one begins on 5 January 2017. */
  private static final long QUANTUM_START_MS =
      GeneratedSeries.START_MS + Duration.ofDays(4).toMillis();

  /** 164 rows of eight columns in each of 365 quanta. */
  static final GeneratedSeries SPARSE =
      new GeneratedSeries(
          WEEKLY, "sparse", QUANTUM_START_MS, Duration.ofDays(7).dividedBy(164), 59_860);

  /** 2,016 rows of eight columns a quantum. */
  static final GeneratedSeries DENSE =
      new GeneratedSeries(WEEKLY, "dense", QUANTUM_START_MS, Duration.ofMinutes(5), 120_000);

  /** 8,640 rows of three columns in each of 30 quanta. */
  static final GeneratedSeries DAILY =
      new GeneratedSeries(
          new GeneratedTable("slicing_daily", 1, Layout.METER),
          "gauge",
          Duration.ofSeconds(10),
          30 * 8640);

  static final int YEAR_ROWS = 11_900_000;

  private TrialData() {}

  /** Three columns, at the pace of 11.9 million rows a year. */
  static GeneratedSeries year(int rows) {
    return new GeneratedSeries(
        new GeneratedTable("slicing_year", 1, Layout.CYCLIC),
        "gauge1",
        Duration.ofMillis(2650),
        rows);
  }
}
