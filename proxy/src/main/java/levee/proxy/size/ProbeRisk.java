package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import levee.model.density.Series;
import levee.model.density.TableDensity;
import levee.protocol.sql.Scan;
import levee.proxy.plan.Size;

/**
 * Decides which probes are worth sending to a node that {@linkplain
 * levee.protocol.schema.RiakVersion#filtersCanCrash a filter can crash}. Each quantum that holds
 * rows is a small chance of that. So only a few queries may search a new series for its first rows,
 * and later ones do without. Thread-safe.
 */
public final class ProbeRisk {
  private static final int SEARCHES_OF_A_TABLE = 4;
  private static final int SEARCHES_IN_ALL = 32;

  /** With no quantum there is no narrow part to begin with, so a wrong presumption costs more. */
  private static final int SEARCHES_OF_PARTITIONS = 16;

  /** Until one has found rows, there is nothing to presume of a partition. */
  private static final int SEARCHES_FOR_A_FIRST_PARTITION = 64;

  private static final Duration BETWEEN_LAST_RESORTS = Duration.ofMinutes(10);

  private final IndexedTables tables;
  private final Cache<Series, Boolean> lastResorts;

  /** The series of each search that may have met rows. */
  private final List<Series> searches = new ArrayList<>();

  public ProbeRisk(IndexedTables tables, LongSupplier clock) {
    this.tables = tables;
    this.lastResorts =
        Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(BETWEEN_LAST_RESORTS)
            .ticker(clock::getAsLong)
            .executor(Runnable::run)
            .build();
  }

  /** Whether a probe can do no harm, and so may be sent where it is merely useful. */
  public static boolean isHarmless(Scan scan) {
    return !scan.version().filtersCanCrash();
  }

  /** Whether a probe might meet a deleted row, which ends such a node for certain. */
  public boolean isProbeBarred(Scan scan) {
    return !isHarmless(scan) && tables.mayHaveTombstones(scan.schema().name());
  }

  /** Whether no count of the scan's series has found a row. */
  public boolean isNew(Scan scan) {
    return tables.series(scan).rowsPerFilledMs() == 0;
  }

  /** Whether the scan's bound is to come from a probe, and not be presumed. */
  boolean isProbeDue(Scan scan) {
    return isHarmless(scan) || (!isProbeBarred(scan) && isNew(scan) && hasSearchLeft(scan));
  }

  private synchronized boolean hasSearchLeft(Scan scan) {
    // Probes of empty quanta are safe.
    searches.removeIf(series -> series.rowsPerFilledMs() == 0 && !series.isUncounted());
    TableDensity table = tables.series(scan).table();
    long ofTable = searches.stream().filter(series -> series.table().equals(table)).count();
    if (scan.range() != null) {
      return ofTable < SEARCHES_OF_A_TABLE && searches.size() < SEARCHES_IN_ALL;
    }
    return ofTable
        < (densestSearched(table) > 0 ? SEARCHES_OF_PARTITIONS : SEARCHES_FOR_A_FIRST_PARTITION);
  }

  /**
   * For each probe of a search. That counts from its start, since many clients come at once after
   * Levee's, and anew after parts that were empty.
   */
  public synchronized void onSearching(Scan scan, boolean firstProbe) {
    Series series = tables.series(scan);
    if (firstProbe ? isProbeDue(scan) : isNew(scan) && !searches.contains(series)) {
      searches.add(series);
    }
  }

  /**
   * Whether to probe a scan that would otherwise be refused on a presumption. A client's retries
   * get no probes of their own.
   */
  public boolean tryLastResort(Size size) {
    return size.rows().basis() != Size.Basis.COUNTED
        && !isProbeBarred(size.scan())
        && lastResorts.asMap().putIfAbsent(tables.series(size.scan()), true) == null;
  }

  /** In rows a millisecond; 0 if no search of the table has found any. */
  synchronized double densestSearched(TableDensity table) {
    return searches.stream()
        .filter(series -> series.table().equals(table))
        .mapToDouble(Series::rowsPerFilledMs)
        .max()
        .orElse(0);
  }
}
