package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.function.LongSupplier;
import levee.model.density.Series;
import levee.model.density.TableDensity;
import levee.protocol.sql.Scan;
import levee.proxy.plan.Size;

/**
 * Decides which probes are worth sending to a node that {@linkplain
 * levee.protocol.schema.RiakVersion#filtersCanCrash a filter can crash}. Each quantum that holds
 * rows is a small chance of that, so a table has an allowance, and does without probes after it.
 * Thread-safe.
 */
public final class ProbeRisk {
  private static final int PROBED_PARTS = 16;

  /** With no quantum there is no narrow part to begin with, so a wrong presumption costs more. */
  private static final int PROBED_PARTITIONS = 64;

  private static final Duration BETWEEN_LAST_RESORTS = Duration.ofMinutes(10);

  /** The probed parts of one table that held rows. */
  private record Probed(int parts, double densestRowsPerMs) {
    static final Probed NONE = new Probed(0, 0);

    Probed plus(Probed other) {
      return new Probed(parts + other.parts, Math.max(densestRowsPerMs, other.densestRowsPerMs));
    }
  }

  private final IndexedTables tables;
  private final Cache<TableDensity, Probed> probed =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();
  private final Cache<Series, Boolean> lastResorts;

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

  /** Whether the scan's bound is to come from a probe, and not be presumed. */
  boolean isProbeDue(Size size) {
    Scan scan = size.scan();
    if (isHarmless(scan)) {
      return true;
    }
    Series series = tables.series(scan);
    return !isProbeBarred(scan)
        && series.rowsPerFilledMs() == 0
        && probed(series.table()).parts()
            < (scan.range() == null ? PROBED_PARTITIONS : PROBED_PARTS);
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

  /** The scan has been probed, and its series has been found to hold rows. */
  void onRowsProbed(Scan scan) {
    if (!isHarmless(scan)) {
      Series series = tables.series(scan);
      probed.asMap().merge(series.table(), new Probed(1, series.rowsPerFilledMs()), Probed::plus);
    }
  }

  /** In rows a millisecond; 0 if no probed series of the table has held any. */
  double densestProbed(TableDensity table) {
    return probed(table).densestRowsPerMs();
  }

  private Probed probed(TableDensity table) {
    return probed.asMap().getOrDefault(table, Probed.NONE);
  }
}
