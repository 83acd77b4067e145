package levee.testbed.firstsight;

import java.util.List;
import levee.protocol.schema.Value;

/** A table whose cells follow from a row's index, so that any reply can be checked. */
record GeneratedTable(String name, int quantumDays, Layout layout) {
  private static final int LEVEL_CELL = 2;

  /** A prime, so that no two of a series' first 100,003 rows have the same level. */
  private static final int LEVELS = 100_003;

  private static final int NARROW_ROWS = 200;
  private static final int WIDE_NOTE_BYTES = 200_000;

  /** The columns after station, time and level. */
  enum Layout {
    METER(""),
    RIVER("flow DOUBLE, temperature DOUBLE, battery DOUBLE, quality SINT64, note VARCHAR, "),
    /** A series' first 200 rows are narrow, and the others take 200 kB each. */
    WIDENING("note VARCHAR, ");

    private final String columns;

    Layout(String columns) {
      this.columns = columns;
    }
  }

  /** One replica, to load faster. */
  String create() {
    return ("CREATE TABLE %s (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE, %s"
            + "PRIMARY KEY ((station, QUANTUM(time, %s, 'd')), station, time)) WITH (n_val=1)")
        .formatted(name, layout.columns, quantumDays);
  }

  List<Value> row(String station, long timeMs, int index) {
    Value series = Value.text(station);
    Value time = new Value.Int(timeMs);
    Value level = new Value.Real((double) (index * 7919L % LEVELS) / 100);
    return switch (layout) {
      case METER -> List.of(series, time, level);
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

  int rowsPerPut() {
    return layout == Layout.WIDENING ? 10 : 1000;
  }

  static double level(List<Value> row) {
    return ((Value.Real) row.get(LEVEL_CELL)).value();
  }
}
