package levee.proxy.size;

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

/** Finds the index's entries for schemas and scans. */
final class IndexedTables {
  /** With no quantum there is no time, and all rows of a series are filed under this window. */
  static final TimeRange PARTITION = TimeRange.until(0, 1);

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

  IndexedTables(DensityIndex index) {
    this.index = index;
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
  IndexedScan subject(Scan scan) {
    TimeRange range = scan.range();
    TimeRange window = range == null ? PARTITION : range.clamped();
    return new IndexedScan(scan, series(table(scan.schema()), scan.series()), window, false);
  }

  List<List<Value>> knownSeries(TableSchema schema) {
    return index.keys(table(schema).density()).stream().map(SeriesKeys::decode).toList();
  }
}
