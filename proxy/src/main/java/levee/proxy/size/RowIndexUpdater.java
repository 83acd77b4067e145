package levee.proxy.size;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import levee.model.density.Series;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Writes;
import levee.proxy.size.IndexedTables.Table;
import org.jspecify.annotations.Nullable;

/**
 * Teaches the index the writes that Riak has acknowledged. Runs on event loops, so it does little.
 */
public final class RowIndexUpdater {
  private final IndexedTables tables;

  public RowIndexUpdater(IndexedTables tables) {
    this.tables = tables;
  }

  /**
   * Takes a put or a delete.
   *
   * @param stored false if only some of its rows may have been, or nobody knows
   * @param schemas gives a table's schema if it is at hand. If it is not, no count of it is tracked
   */
  public void onWrite(
      ByteBuf frame, boolean stored, Function<String, @Nullable TableSchema> schemas) {
    TableSchema schema = null;
    try {
      Writes writes = Writes.read(frame);
      if (Frames.code(frame) == MessageCode.TS_DELETE) {
        onDeleteFrom(writes.table());
      }
      schema = schemas.apply(writes.table());
      if (schema != null && stored) {
        note(schema, writes, Frames.code(frame) == MessageCode.TS_DELETE);
        return;
      }
    } catch (MalformedFrameException expected) {
      // Such as a compressed put that inflates past the limit.
    }
    if (schema != null) {
      onMissedWrite(schema);
    }
  }

  /** A delete's cells are in the order of the local key: the series, then the quantum's column. */
  private void note(TableSchema schema, Writes writes, boolean deleting) {
    Table table = tables.table(schema);
    Runs runs = new Runs(table, deleting);
    int size = schema.seriesColumns().size();
    if (deleting) {
      writes.forEachRow(
          IntStream.range(0, size).toArray(), schema.quantum() == null ? -1 : size, runs);
    } else {
      writes.forEachRow(table.seriesCells(), table.timeCell(), runs);
    }
    runs.end();
  }

  /** Rows may have been added to the table that Levee has not read. */
  public void onMissedWrite(TableSchema schema) {
    tables.table(schema).density().onMissedWrite();
  }

  /** Takes the rows of an INSERT or of a put over HTTP, whose cells are in the table's order. */
  public void onRows(TableSchema schema, List<List<Value>> rows) {
    Table table = tables.table(schema);
    Runs runs = new Runs(table, false);
    for (List<Value> row : rows) {
      List<Value> series = IntStream.of(table.seriesCells()).mapToObj(row::get).toList();
      runs.onRow(series, time(row, table.timeCell()), RowWidths.valueBytes(row));
    }
    runs.end();
  }

  /** Some row of the table may have been deleted. Its schema need not be known. */
  public void onDeleteFrom(String table) {
    tables.onDelete(table);
  }

  /** Takes the local key of a DELETE. */
  public void onDelete(TableSchema schema, List<Value> key) {
    onDeleteFrom(schema.name());
    Runs runs = new Runs(tables.table(schema), true);
    int size = schema.seriesColumns().size();
    runs.onRow(key.subList(0, size), time(key, schema.quantum() == null ? -1 : size), 0);
    runs.end();
  }

  private static long time(List<Value> cells, int index) {
    return index >= 0 && cells.get(index) instanceof Value.Int time ? time.value() : 0;
  }

  /** Notes each run of rows of one series as one change. */
  private final class Runs implements Writes.RowVisitor {
    private final Table table;
    private final boolean deleting;
    private @Nullable List<Value> series;
    private long firstMs;
    private long lastMs;
    private int rows;
    private long bytes;

    Runs(Table table, boolean deleting) {
      this.table = table;
      this.deleting = deleting;
    }

    @Override
    public void onRow(List<Value> rowSeries, long timeMs, int valueBytes) {
      if (!rowSeries.equals(series)) {
        end();
        series = rowSeries;
        firstMs = timeMs;
        lastMs = timeMs;
      }
      firstMs = Math.min(firstMs, timeMs);
      lastMs = Math.max(lastMs, timeMs);
      rows++;
      bytes += valueBytes;
    }

    void end() {
      if (series == null) {
        return;
      }
      Series changed = tables.series(table, series);
      changed.onChange(
          new TimeRange(firstMs, lastMs).clamped(), deleting ? 0 : rows, deleting ? rows : 0);
      double width = (double) bytes / rows;
      // A few narrow rows say nothing of those that are stored already.
      if (!deleting
          && width
              > Math.max(
                  RowWidths.NARROW_BYTES,
                  Double.isNaN(changed.rowBytes()) ? 0 : changed.rowBytes())) {
        changed.onRowBytes(width);
      }
      rows = 0;
      bytes = 0;
    }
  }
}
