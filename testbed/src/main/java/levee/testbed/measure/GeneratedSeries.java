package levee.testbed.measure;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.rivers.Station;

/** Evenly spaced rows of one station. */
public record GeneratedSeries(
    GeneratedTable table, String station, long startMs, Duration step, int count) {
  /** The start of 2017 in UTC. */
  public static final long START_MS = 1_483_228_800_000L;

  public GeneratedSeries(GeneratedTable table, String station, Duration step, int count) {
    this(table, station, START_MS, step, count);
  }

  /** The same rows under another station's name. */
  public GeneratedSeries numbered(int number) {
    return new GeneratedSeries(table, station + number, startMs, step, count);
  }

  public TimeRange span() {
    return firstRows(count);
  }

  public TimeRange firstRows(int rows) {
    return range(0, rows);
  }

  public TimeRange range(int firstRow, int rows) {
    return TimeRange.until(timeMs(firstRow), timeMs(firstRow + rows));
  }

  public String select(String selectList, TimeRange range) {
    return new Station(station, count, span()).select(selectList, table.name(), range);
  }

  public List<List<Value>> rows(TimeRange range) {
    return IntStream.range(0, count)
        .filter(index -> timeMs(index) >= range.fromMs() && timeMs(index) <= range.toMs())
        .mapToObj(this::row)
        .toList();
  }

  /** The last row is written last, so a load that was interrupted is done again. */
  public void loadUnlessPresent(RiakConnection node) throws IOException {
    if (node.query(Encoding.TTB, "DESCRIBE " + table.name()).error() != null) {
      node.query(Encoding.TTB, table.create()).requireSuccess();
    }
    String lastRow = select("time", range(count - 1, 1));
    if (!node.query(Encoding.TTB, lastRow).result().rows().isEmpty()) {
      return;
    }
    for (int from = 0; from < count; from += table.rowsPerPut()) {
      IntStream indexes = IntStream.range(from, Math.min(count, from + table.rowsPerPut()));
      node.put(table.name(), indexes.mapToObj(this::row).toList()).requireSuccess();
    }
  }

  public List<Value> row(int index) {
    return table.row(station, timeMs(index), index);
  }

  private long timeMs(int index) {
    return startMs + index * step.toMillis();
  }
}
