package levee.proxy.size;

import levee.model.density.Estimate;
import levee.model.density.Series;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import org.jspecify.annotations.Nullable;

/**
 * A scan, and where the index keeps its rows.
 *
 * @param filtered whether the series holds only the rows that pass the scan's filters
 */
record IndexedScan(Scan scan, Series series, TimeRange window, boolean filtered) {

  boolean isPartition() {
    return scan.range() == null;
  }

  /** The subject that holds just the rows which the scan matches. */
  IndexedScan matched() {
    return scan.filtered() ? with(series.filtered(scan.filterKey())) : this;
  }

  @Nullable IndexedScan matchedIfKnown() {
    Series known = scan.filtered() ? series.filteredIfKnown(scan.filterKey()) : null;
    return known == null ? null : with(known);
  }

  private IndexedScan with(Series filteredSeries) {
    return new IndexedScan(scan, filteredSeries, window, true);
  }

  IndexedScan over(TimeRange part) {
    return new IndexedScan(scan.over(part), series, part, filtered);
  }

  Estimate estimate(long nowMs) {
    return series.timeline(nowMs).estimate(window, series.outlook(nowMs));
  }

  Estimate estimateTrustingStale(long nowMs) {
    return series.timeline(nowMs).estimateTrustingStale(window, series.outlook(nowMs));
  }
}
