package levee.testbed.evaluation;

import static java.util.Collections.nCopies;
import static levee.protocol.schema.ColumnType.BOOLEAN;
import static levee.protocol.schema.ColumnType.DOUBLE;
import static levee.protocol.schema.ColumnType.SINT64;
import static levee.protocol.schema.ColumnType.VARCHAR;

import java.util.List;
import levee.protocol.schema.ColumnType;
import levee.testbed.evaluation.EvenReadings.Gauge;
import levee.testbed.rivers.Readings;

/** The generated tables on which peaks are measured. Their quantum is a day. */
enum PeakTable {
  NARROW(
      List.of(),
      0,
      1,
      new Gauge(8640, 600_000),
      new Gauge(300, 100_000),
      new Gauge(250_000, 250_000)),
  MEDIUM(
      List.of(DOUBLE, DOUBLE, SINT64, BOOLEAN, VARCHAR),
      6,
      1,
      new Gauge(2000, 200_000),
      new Gauge(30_000, 150_000),
      new Gauge(50, 50_000)),
  DOUBLES(nCopies(17, DOUBLE), 0, 1, new Gauge(1440, 70_000), new Gauge(20_000, 40_000)),
  SPARSE(nCopies(13, DOUBLE), 0, 0.2, new Gauge(5000, 100_000), new Gauge(200, 40_000)),
  TEXTS(nCopies(7, VARCHAR), 20, 1, new Gauge(600, 80_000), new Gauge(12_000, 60_000)),
  WIDE(List.of(VARCHAR), 500, 1, new Gauge(2880, 100_000), new Gauge(40_000, 40_000)),
  DOCUMENTS(List.of(VARCHAR), 10_000, 1, new Gauge(200, 10_000), new Gauge(5000, 5000)),
  BROAD(nCopies(57, SINT64), 0, 1, new Gauge(500, 25_000), new Gauge(10_000, 10_000));

  @SuppressWarnings("ImmutableEnumChecker") // Its lists cannot be changed.
  private final EvenReadings readings;

  PeakTable(List<ColumnType> types, int textBytes, double filledShare, Gauge... gauges) {
    readings = new EvenReadings(types, textBytes, filledShare, List.of(gauges));
  }

  Readings readings() {
    return readings;
  }
}
