package levee.testbed.rivers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;

/**
 * Readings in a CSV file, plain or gzip. The header names a station column and a time column; every
 * other column is a measurement, whose type follows from its cells.
 */
public final class CsvReadings implements Readings {
  private final CsvFile file;
  private final List<CsvColumn> measurements = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();
  private final List<Station> stations;

  /** Reads the whole file once, so that a bad cell is reported before anything is loaded. */
  public CsvReadings(Path path) throws IOException {
    file = CsvFile.open(path);
    List<String> header = file.header();
    for (int i = 0; i < header.size(); i++) {
      if (i != file.stationIndex() && i != file.timeIndex() && !header.get(i).isEmpty()) {
        measurements.add(new CsvColumn(i, header.get(i), file.delimiter() != ','));
      }
    }
    Map<String, LongSummaryStatistics> times = new LinkedHashMap<>();
    try (Stream<CsvFile.Line> lines = file.lines()) {
      lines.forEach(
          line -> {
            times
                .computeIfAbsent(station(line), name -> new LongSummaryStatistics())
                .accept(CsvTimes.parseMs(line, file.timeIndex()));
            measurements.forEach(column -> column.observe(line));
          });
    } catch (UncheckedIOException e) {
      throw new IOException(path + ": " + e.getMessage(), e);
    }
    if (times.isEmpty()) {
      throw new IOException(path + " has a header but no readings");
    }
    stations =
        times.entrySet().stream()
            .map(e -> station(e.getKey(), e.getValue()))
            .sorted(Comparator.comparingLong(Station::rows).reversed())
            .toList();
    columns.add(new Column("station", ColumnType.VARCHAR));
    columns.add(new Column("time", ColumnType.TIMESTAMP));
    measurements.forEach(
        column -> columns.add(new Column(identifier(column.name()), column.type())));
    var names = new HashSet<String>();
    for (Column column : columns) {
      if (!names.add(column.name())) {
        throw new IOException(path + " has two columns named " + column.name());
      }
    }
  }

  /** A name that needs no quotes in SQL. */
  private static String identifier(String heading) {
    String name =
        heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_").replaceAll("^_|_$", "");
    return name.matches("[a-z].*") ? name : "column_" + name;
  }

  private static Station station(String name, LongSummaryStatistics times) {
    return new Station(name, times.getCount(), new TimeRange(times.getMin(), times.getMax()));
  }

  private String station(CsvFile.Line line) {
    String name = line.cell(file.stationIndex());
    if (name.isEmpty()) {
      throw line.error("the station is empty");
    }
    return name;
  }

  @Override
  public List<Column> columns() {
    return List.copyOf(columns);
  }

  @Override
  public List<Station> stations() {
    return stations;
  }

  @Override
  public Stream<List<Value>> rows() {
    return file.lines().map(this::row);
  }

  private List<Value> row(CsvFile.Line line) {
    var row = new ArrayList<Value>(columns.size());
    row.add(Value.text(station(line)));
    row.add(new Value.Int(CsvTimes.parseMs(line, file.timeIndex())));
    measurements.forEach(column -> row.add(column.value(line)));
    return row;
  }
}
