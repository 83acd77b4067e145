package levee.proxy.size;

import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import levee.model.density.CountPlan;
import levee.model.density.Series;
import levee.model.density.TableDensity;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Writes;
import levee.proxy.plan.Prediction;
import levee.proxy.size.IndexedTables.Table;
import org.jspecify.annotations.Nullable;

/** Teaches the index what the traffic shows. Runs on event loops, so it does little. */
final class RowIndexUpdater {
  /** More than the bytes that a cell takes beyond its value. TTB writes a double as 32 bytes. */
  private static final int CELL_OVERHEAD = 6;

  private static final int TTB_DOUBLE_OVERHEAD = 24;
  private static final int HEADER_BYTES_PER_COLUMN = 64;

  private final IndexedTables tables;
  private final InstantSource wall;

  RowIndexUpdater(IndexedTables tables, InstantSource wall) {
    this.tables = tables;
    this.wall = wall;
  }

  /** Whether a reply of this many rows holds every row that the scan matched. */
  static boolean isComplete(Shape shape, long rows) {
    return shape.kind() == Shape.Kind.ROWS
        && shape.offset() == 0
        && rows < shape.limit().orElse(Long.MAX_VALUE);
  }

  void onReply(IndexedScan whole, Prediction prediction, Encoding encoding, ReplySummary reply) {
    Shape shape = whole.scan().shape();
    long nowMs = wall.millis();
    boolean complete = isComplete(shape, reply.rows());
    if (complete && !whole.scan().filtered()) {
      whole.series().onReply(whole.window(), reply.rows(), nowMs);
    } else if (shape.kind() != Shape.Kind.AGGREGATE) {
      whole.series().onPartialReply(whole.window(), reply.rows(), nowMs);
      IndexedScan matched = complete ? whole.matchedIfKnown() : null;
      if (matched != null) {
        matched.series().onReply(whole.window(), reply.rows(), nowMs);
      }
    }
    if (shape.kind() == Shape.Kind.ROWS) {
      learnWidth(whole, encoding, reply);
    } else if (shape.kind() == Shape.Kind.GROUPS
        && !whole.scan().filtered()
        && prediction.basis() == Prediction.Basis.COUNTED
        && prediction.rows() >= CountPlan.SMALL_ROWS) {
      String grouping = Workloads.groupingKey(shape.groupBy());
      whole.series().table().onGroups(grouping, reply.rows(), prediction.rows());
    }
  }

  /** A reply's size gives only a floor on the width, so it corrects only upwards. */
  private static void learnWidth(IndexedScan whole, Encoding encoding, ReplySummary reply) {
    List<Column> columns = whole.scan().shape().columns();
    double known = Workloads.rowBytes(whole);
    long bodyBytes = reply.bytes() - (long) HEADER_BYTES_PER_COLUMN * columns.size();
    double bytes = (double) bodyBytes / (double) reply.rows() - CELL_OVERHEAD;
    for (int i = 0; i < columns.size(); i++) {
      boolean text = encoding == Encoding.TTB && columns.get(i).type() == ColumnType.DOUBLE;
      bytes -= CELL_OVERHEAD + (text ? TTB_DOUBLE_OVERHEAD : 0);
    }
    if (reply.rows() > 0
        && bytes > known
        && columns.stream().distinct().count() == columns.size()) {
      whole.series().onRowBytes(bytes);
    }
  }

  void onPut(TableSchema schema, Writes writes) {
    Table table = tables.table(schema);
    Runs runs = new Runs(table, false);
    writes.forEachRow(table.seriesCells(), table.timeCell(), runs);
    runs.end();
  }

  /** A delete's cells are in the order of the local key: the series, then the quantum's column. */
  void onDelete(TableSchema schema, Writes writes) {
    Runs runs = new Runs(tables.table(schema), true);
    int size = schema.seriesColumns().size();
    writes.forEachRow(
        IntStream.range(0, size).toArray(), schema.quantum() == null ? -1 : size, runs);
    runs.end();
  }

  void onInsert(TableSchema schema, List<List<Value>> rows) {
    Table table = tables.table(schema);
    Runs runs = new Runs(table, false);
    for (List<Value> row : rows) {
      List<Value> series = IntStream.of(table.seriesCells()).mapToObj(row::get).toList();
      runs.onRow(series, time(row, table.timeCell()), Workloads.valueBytes(row));
    }
    runs.end();
  }

  void onDelete(TableSchema schema, List<Value> key) {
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
      TableDensity density = table.density();
      double width = (double) bytes / rows;
      if (!deleting && Double.isNaN(density.rowBytes())) {
        density.onRowBytes(width);
      } else if (!deleting && width > 2 * changed.rowBytes()) {
        changed.onRowBytes(width);
      }
      rows = 0;
      bytes = 0;
    }
  }
}
