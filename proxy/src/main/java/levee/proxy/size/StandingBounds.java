package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.LongSupplier;
import levee.model.cost.ScanRate;
import levee.model.density.Series;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;

/**
 * The latest wide probe of each busy series. For a moment it bounds any query inside its range: by
 * its own rows, and by all that the cluster can have taken in since. Thread-safe.
 */
public final class StandingBounds {
  static final int MAX_SERIES = 4096;

  /** Each quantum is written by a vnode of its own, but a cluster feeds no more at full speed. */
  private static final int MAX_WRITTEN_QUANTA = 10;

  private record Bound(TimeRange range, long rows, long probedNanos, long mostRows) {}

  private final ScanRate rate;
  private final LongSupplier clock;
  private final Cache<Series, Bound> bounds =
      Caffeine.newBuilder().maximumSize(MAX_SERIES).executor(Runnable::run).build();

  public StandingBounds(ScanRate rate, LongSupplier clock) {
    this.rate = rate;
    this.clock = clock;
  }

  /** It stands until it allows for more than {@code mostRows}. */
  void put(Series series, TimeRange range, long rows, long probedNanos, long mostRows) {
    bounds.put(series, new Bound(range, rows, probedNanos, mostRows));
  }

  /** The scan's rows at most, or {@link Long#MAX_VALUE}. */
  long rows(Series series, Scan scan) {
    Bound bound = bounds.getIfPresent(series);
    TimeRange range = IndexedTables.range(scan);
    if (bound == null
        || range.fromMs() < bound.range().fromMs()
        || range.toMs() > bound.range().toMs()) {
      return Long.MAX_VALUE;
    }
    long writtenRows = rate.mostWrittenRows(clock.getAsLong() - bound.probedNanos());
    long rows = bound.rows() + writtenRows * Math.min(MAX_WRITTEN_QUANTA, scan.quanta());
    return rows <= bound.mostRows() ? rows : Long.MAX_VALUE;
  }
}
