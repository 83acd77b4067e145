package levee.proxy.size;

import java.util.Optional;
import levee.model.density.Series;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.plan.Size;

/**
 * What stands in for a probe that is not worth its {@linkplain ProbeRisk risk}: the most rows that
 * are believable, from what has been counted of the series and written to it. Thread-safe.
 */
public final class PresumedBounds {
  private static final int TIMES_EXPECTED = 3;

  /** A series in which no row has been found is first read in parts that are safe at this rate. */
  private static final double FIRST_PART_ROWS_PER_MS = 0.1;

  /** Rows may have come that Levee has not seen: one a second, and a day of them in a query. */
  private static final long UNSEEN_ROW_MS = 1000;

  private static final long MAX_UNSEEN_ROWS = 86_400;
  private static final long MIN_UNSEEN_ROWS = 4096;

  /** Fewer are presumed of rows so wide that the least number would cost more than this. */
  private static final long MOST_BYTES_OF_MIN_UNSEEN = 24_000_000;

  private final RowSettings settings;
  private final IndexedTables tables;
  private final QuerySizer sizer;
  private final ProbeRisk risk;

  public PresumedBounds(
      RowSettings settings, IndexedTables tables, QuerySizer sizer, ProbeRisk risk) {
    this.settings = settings;
    this.tables = tables;
    this.sizer = sizer;
    this.risk = risk;
  }

  /**
   * The size of all or a part of a query with a presumed bound, unless it is to be probed.
   *
   * @param endsSeen whether the series is read at, or just beside, both ends of the part first
   */
  public Optional<Size> of(Size size, Scan whole, boolean endsSeen) {
    if (size.probeTime() != null || risk.isProbeDue(size.scan())) {
      return Optional.empty();
    }
    double rows = TIMES_EXPECTED * expectedRows(size, endsSeen) + unseenRows(size, whole);
    return Optional.of(sizer.boundedAt(size, (long) Math.max(rows, declaredRows(size))));
  }

  /** What is presumed of any part of the scan, however narrow. */
  public long leastBytes(Size size) {
    return Math.min(MOST_BYTES_OF_MIN_UNSEEN, sizer.mostBytesInAQuantum(size, MIN_UNSEEN_ROWS));
  }

  private double expectedRows(Size size, boolean endsSeen) {
    Scan scan = size.scan();
    if (size.rows().basis() == Size.Basis.COUNTED) {
      return (double) size.rows().estimate();
    }
    Series series = tables.series(scan);
    double rowsPerMs = series.rowsPerFilledMs();
    if (rowsPerMs == 0) {
      rowsPerMs = risk.densestSearched(series.table());
      if (scan.range() != null && !endsSeen) {
        rowsPerMs = Math.max(rowsPerMs, FIRST_PART_ROWS_PER_MS / TIMES_EXPECTED);
      }
    }
    TimeRange range = IndexedTables.range(scan);
    // An empty stretch beside the range says nothing of where the series starts again.
    return Math.max(
        (double) Math.max(size.rows().estimate(), series.writtenWithin(range)),
        rowsPerMs * (double) range.widthMs());
  }

  /** An operator who has raised a table's plausible rate knows of its bursts. */
  private double declaredRows(Size size) {
    double rowsPerMs = settings.plausibleRowsPerMs(size.scan().schema().name());
    return size.rows().basis() == Size.Basis.COUNTED || rowsPerMs * UNSEEN_ROW_MS <= 1
        ? 0
        : rowsPerMs * (double) IndexedTables.range(size.scan()).widthMs();
  }

  private double unseenRows(Size size, Scan whole) {
    double wholeMs = (double) Math.max(1, IndexedTables.range(whole).widthMs());
    double partMs = (double) IndexedTables.range(size.scan()).widthMs();
    double inWhole = Math.min(MAX_UNSEEN_ROWS, wholeMs / UNSEEN_ROW_MS);
    double share =
        (double) MOST_BYTES_OF_MIN_UNSEEN
            / (double) Math.max(1, sizer.mostBytesInAQuantum(size, MIN_UNSEEN_ROWS));
    return Math.min(1, share) * Math.max(MIN_UNSEEN_ROWS, inWhole * partMs / wholeMs);
  }
}
