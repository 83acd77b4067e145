package levee.testbed.measure;

import static java.util.stream.Collectors.joining;

import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;

/** A table whose cells follow from a row's index, so that any reply can be checked. */
public record GeneratedTable(String name, int quantumDays, Layout layout) {
  private static final int LEVEL_CELL = 2;

  /** A prime, so that no two of a series' first 100,003 rows have the same level. */
  private static final int LEVELS = 100_003;

  private static final int NARROW_ROWS = 200;
  private static final int WIDE_NOTE_BYTES = 200_000;

  /** The columns after station, time and level. */
  public enum Layout {
    METER,
    /** A meter whose levels repeat every 10,000 rows. */
    CYCLIC,
    RIVER,
    /** A series' first 200 rows are narrow, and the others take 200 kB each. */
    WIDENING
  }

  public List<Column> columns() {
    var station = new Column("station", ColumnType.VARCHAR);
    var time = new Column("time", ColumnType.TIMESTAMP);
    var level = new Column("level", ColumnType.DOUBLE);
    var note = new Column("note", ColumnType.VARCHAR);
    return switch (layout) {
      case METER, CYCLIC -> List.of(station, time, level);
      case RIVER ->
          List.of(
              station,
              time,
              level,
              new Column("flow", ColumnType.DOUBLE),
              new Column("temperature", ColumnType.DOUBLE),
              new Column("battery", ColumnType.DOUBLE),
              new Column("quality", ColumnType.SINT64),
              note);
      case WIDENING -> List.of(station, time, level, note);
    };
  }

  /** One replica, to load faster. */
  public String create() {
    String unkeyed =
        columns().stream()
            .skip(LEVEL_CELL)
            .map(column -> column.name() + " " + column.type())
            .collect(joining(", "));
    return ("CREATE TABLE %s (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, %s,"
            + " PRIMARY KEY ((station, QUANTUM(time, %s, 'd')), station, time)) WITH (n_val=1)")
        .formatted(name, unkeyed, quantumDays);
  }

  public List<Value> row(String station, long timeMs, int index) {
    Value series = Value.text(station);
    Value time = new Value.Int(timeMs);
    Value level = new Value.Real((double) (index * 7919L % LEVELS) / 100);
    return switch (layout) {
      case METER -> List.of(series, time, level);
      case CYCLIC -> List.of(series, time, new Value.Real((double) (index * 37L % 10_000) / 100));
      case RIVER ->
          List.of(
              series,
              time,
              level,
              new Value.Real(index % 977 / 4.0),
              new Value.Real(index % 300 / 10.0),
              new Value.Real(12 + index % 16 / 8.0),
              new Value.Int(index % 4),
              Value.text("approved"));
      case WIDENING ->
          List.of(
              series,
              time,
              level,
              Value.text("x".repeat(index < NARROW_ROWS ? 8 : WIDE_NOTE_BYTES)));
    };
  }

  public int rowsPerPut() {
    return layout == Layout.WIDENING ? 10 : 1000;
  }

  public static double level(List<Value> row) {
    return ((Value.Real) row.get(LEVEL_CELL)).value();
  }
}
