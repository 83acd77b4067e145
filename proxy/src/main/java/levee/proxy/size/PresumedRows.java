package levee.proxy.size;

import java.util.OptionalLong;
import levee.model.density.Series;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.plan.Size;

/**
 * What stands in for a probe where {@linkplain levee.protocol.schema.RiakVersion#filtersCanCrash a
 * filter can crash the node}: the most rows that are believable, from the series' own counts.
 */
final class PresumedRows {
  private static final int TIMES_EXPECTED = 3;

  /**
   * Thousands of new series would crash a node for certain, so later ones are taken to be like the
   * densest. Without a quantum there is no narrow part to begin with, so each is probed.
   */
  private static final int PROBED_PARTS_OF_A_TABLE = 16;

  /** A series that was not probed begins with a part that is safe at this rate. */
  private static final double FIRST_PART_ROWS_PER_MS = 0.1;

  /** Rows may have come that no count has seen: one a second, and a day of them in a query. */
  private static final long UNSEEN_ROW_MS = 1000;

  private static final long MAX_UNSEEN_ROWS = 86_400;
  static final long MIN_UNSEEN_ROWS = 4096;

  private PresumedRows() {}

  /**
   * For all or a part of a query. Empty while the series is still to be probed.
   *
   * @param tombstones whether the table may hold one. A filter that meets it ends the node for sure
   */
  static OptionalLong of(Size size, Scan whole, Series series, boolean tombstones) {
    Scan scan = size.scan();
    Series matching = scan.filtered() ? series.filteredIfKnown(scan.filterKey()) : null;
    double rowsPerMs = series.rowsPerFilledMs();
    if (rowsPerMs == 0 && matching != null) {
      rowsPerMs = matching.rowsPerFilledMs();
    }
    if (rowsPerMs == 0) {
      boolean cuttable = scan.range() != null;
      rowsPerMs = cuttable ? series.table().densestAfter(PROBED_PARTS_OF_A_TABLE) : 0;
      if (rowsPerMs == 0 && !tombstones) {
        return OptionalLong.empty();
      }
      if (cuttable && (matching == null ? series : matching).isUncounted()) {
        rowsPerMs = Math.max(rowsPerMs, FIRST_PART_ROWS_PER_MS / TIMES_EXPECTED);
      }
    }
    TimeRange range = IndexedTables.range(scan);
    double expected = (double) size.rows().estimate();
    if (size.rows().basis() != Size.Basis.COUNTED) {
      // An empty stretch beside the range says nothing of where the series starts again.
      expected = Math.max(expected, rowsPerMs * (double) range.widthMs());
    }
    long wholeMs = IndexedTables.range(whole).widthMs();
    long inWhole = whole.range() == null ? 0 : Math.min(MAX_UNSEEN_ROWS, wholeMs / UNSEEN_ROW_MS);
    double unseen = (double) inWhole * (double) range.widthMs() / (double) Math.max(1, wholeMs);
    return OptionalLong.of((long) (TIMES_EXPECTED * expected + Math.max(MIN_UNSEEN_ROWS, unseen)));
  }
}
