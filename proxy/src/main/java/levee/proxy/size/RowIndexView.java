package levee.proxy.size;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import levee.model.density.DensityIndex;
import levee.model.density.Saved;
import levee.model.density.TableDensity;

/** What the row index holds, for people to browse. It counts nothing and changes nothing. */
public final class RowIndexView {
  /** A series of a table. The key is opaque. */
  public record Place(String table, String series, String key) {}

  private final DensityIndex index;
  private final InstantSource wall;

  public RowIndexView(DensityIndex index, InstantSource wall) {
    this.index = index;
    this.wall = wall;
  }

  /** Some of the series whose table or values contain the text. */
  public List<Place> find(String text, int limit) {
    return tables()
        .flatMap(
            table ->
                index.keys(table).stream()
                    .map(key -> new Place(table.name(), label(key), HexFormat.of().formatHex(key))))
        .filter(place -> place.table().contains(text) || place.series().contains(text))
        .limit(limit)
        .sorted(Comparator.comparing(Place::table).thenComparing(Place::series))
        .toList();
  }

  /** Has no rows if the series is unknown. */
  public RowRates rates(String tableName, byte[] key) {
    return RowRates.of(
        tables()
            .filter(table -> table.name().equals(tableName))
            .flatMap(table -> index.spans(table, key).stream())
            .toList(),
        wall.millis());
  }

  private Stream<TableDensity> tables() {
    return index.savedTables().stream().map(this::live);
  }

  private TableDensity live(Saved.Table table) {
    return index.table(table.name(), table.definition(), table.quantumMs());
  }

  private static String label(byte[] key) {
    return SeriesKeys.decode(key).stream()
        .map(value -> String.valueOf(KeyValues.plain(value)))
        .collect(Collectors.joining(", "));
  }
}
