package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Collectors;
import levee.model.density.DensityIndex;
import levee.model.density.Series;
import levee.model.density.TableDensity;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.proxy.metrics.Metrics;

/** Finds the index's entries for schemas and scans. */
public final class IndexedTables {
  /** With no quantum there is no time, and all rows of a series are filed under this window. */
  private static final TimeRange PARTITION = TimeRange.until(0, 1);

  /** Riak removes a deleted row's tombstone after 3 s, unless its delete_mode is changed. */
  private static final Duration TOMBSTONE_LIFE = Duration.ofMinutes(1);

  private final Cache<String, Boolean> deletedFrom =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .expireAfterWrite(TOMBSTONE_LIFE)
          .executor(Runnable::run)
          .build();
  private final DensityIndex index;
  private final ConcurrentMap<String, Table> byName = new ConcurrentHashMap<>();

  /**
   * A table.
   *
   * @param seriesCells where the series' columns are in a row; never changed
   * @param timeCell where the quantum's column is, or -1
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed to the skim of every put without a copy.
  record Table(TableSchema schema, TableDensity density, int[] seriesCells, int timeCell) {}

  public IndexedTables(DensityIndex index, Metrics metrics) {
    this.index = index;
    metrics.gauge(
        "levee_index_series", "Series in the row index.", () -> (double) index.seriesCount());
    metrics.gauge(
        "levee_index_bytes", "Heap that the row index takes.", () -> (double) index.heapBytes());
  }

  Table table(TableSchema schema) {
    Table known = byName.get(schema.name());
    if (known != null && known.schema().equals(schema)) {
      return known;
    }
    Quantum quantum = schema.quantum();
    Table table =
        new Table(
            schema,
            index.table(
                schema.name(),
                definition(schema),
                quantum == null ? Long.MAX_VALUE : quantum.widthMs()),
            schema.seriesColumns().stream().mapToInt(key -> schema.indexOf(key.name())).toArray(),
            quantum == null ? -1 : schema.indexOf(quantum.column()));
    byName.put(schema.name(), table);
    return table;
  }

  /** State files hold this text: a change to its form makes them forget every table. */
  private static String definition(TableSchema schema) {
    return schema.describe().stream()
        .map(row -> HexFormat.of().formatHex(SeriesKeys.encode(row)))
        .collect(Collectors.joining(" "));
  }

  Series series(Table table, List<Value> series) {
    return index.series(table.density(), SeriesKeys.encode(series));
  }

  /** The scan's whole series, whatever its filters. */
  Series series(Scan scan) {
    return series(table(scan.schema()), scan.series());
  }

  /** Where the rows that the scan matches are counted: apart, if it has filters. */
  Series matched(Scan scan) {
    return scan.filtered() ? series(scan).filtered(scan.filterKey()) : series(scan);
  }

  static TimeRange range(Scan scan) {
    TimeRange range = scan.range();
    return range == null ? PARTITION : range.clamped();
  }

  /** The series of a table that have been queried or written to, and not evicted. */
  public List<List<Value>> knownSeries(TableSchema schema) {
    return index.keys(table(schema).density()).stream().map(SeriesKeys::decode).toList();
  }

  void onDelete(String table) {
    deletedFrom.put(table, true);
  }

  boolean mayHaveTombstones(String table) {
    return deletedFrom.getIfPresent(table) != null;
  }
}
