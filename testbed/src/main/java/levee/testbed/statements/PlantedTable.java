package levee.testbed.statements;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A table of the check. Its rows lie on and beside the instants that generated bounds name, so a
 * range that is off by a millisecond gives other rows. A column named seq tells apart several rows
 * of one millisecond.
 */
record PlantedTable(String ddl, TableSchema schema, List<List<Value>> rows) {
  static final List<Long> INSTANTS_MS =
      Stream.of("14T00:00:00", "14T09:00:00", "14T09:26:00", "14T09:26:53", "15T00:00:00")
          .map(time -> Instant.parse("2017-03-" + time + "Z").toEpochMilli())
          .toList();

  /** Between them they have every type and every shape of key. */
  static final List<PlantedTable> READ =
      List.of(
          of(
              "levee_sql_gauge (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
                  + " samples SINT64, ok BOOLEAN, note VARCHAR, raw BLOB, checked TIMESTAMP,"
                  + " PRIMARY KEY ((station, QUANTUM(time, 3650, 'd')), station, time))"),
          of(
              "levee_sql_latest (zone VARCHAR NOT NULL, id SINT64 NOT NULL, at TIMESTAMP NOT NULL,"
                  + " value DOUBLE, note VARCHAR,"
                  + " PRIMARY KEY ((zone, id, QUANTUM(at, 12, 'h')), zone, id, at DESC))"),
          of(
              "levee_sql_ticks (time TIMESTAMP NOT NULL, seq SINT64 NOT NULL, price DOUBLE,"
                  + " venue VARCHAR, PRIMARY KEY ((QUANTUM(time, 1, 'd')), time, seq))"),
          of(
              "levee_sql_visits (site VARCHAR NOT NULL, time TIMESTAMP NOT NULL, crew VARCHAR,"
                  + " size SINT64, PRIMARY KEY ((site), site, time))"),
          of(
              "levee_sql_events (host VARCHAR NOT NULL, at TIMESTAMP NOT NULL, seq SINT64 NOT NULL,"
                  + " part SINT64 NOT NULL, \"in\" DOUBLE, \"alter\" VARCHAR,"
                  + " PRIMARY KEY ((host, QUANTUM(at, 1, 'd')), host, at, seq DESC, part))"),
          of(
              "levee_sql_alarms (host VARCHAR NOT NULL, at TIMESTAMP NOT NULL, seq SINT64 NOT NULL,"
                  + " kind VARCHAR NOT NULL, load DOUBLE,"
                  + " PRIMARY KEY ((host, QUANTUM(at, 1, 'd')), host, at DESC, seq, kind))"),
          of(
              "levee-sql-odd (\"Tag\" BLOB NOT NULL, live BOOLEAN NOT NULL, depth DOUBLE NOT NULL,"
                  + " \"from\" TIMESTAMP NOT NULL, flow-rate DOUBLE, \"Water Temp\" SINT64,"
                  + " PRIMARY KEY ((\"Tag\", live, depth, QUANTUM(\"from\", 7, 'd')),"
                  + " \"Tag\", live, depth, \"from\"))"));

  /** The one that INSERT and DELETE change. No slip of a character makes its name another's. */
  static final PlantedTable WRITTEN =
      of(
          "levee_sql_scratchpad (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
              + " checked TIMESTAMP, PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))");

  static final List<PlantedTable> ALL = Stream.concat(READ.stream(), Stream.of(WRITTEN)).toList();

  private static final int SERIES = 3;

  /** What cells of a type hold. Series n has the nth of these in each of its key columns. */
  static List<Value> values(ColumnType type) {
    return switch (type) {
      case VARCHAR -> List.of(Value.text("weir"), Value.text(""), Value.text("it's \"\"Zürich\""));
      case BLOB -> List.of(bytes("00ff0a"), Value.text("2017"), bytes("27"));
      case SINT64 -> List.of(new Value.Int(7), new Value.Int(-3), new Value.Int(7000));
      case DOUBLE -> List.of(new Value.Real(1.5), new Value.Real(-2e-7), new Value.Real(3e10));
      case BOOLEAN -> List.of(new Value.Bool(true), new Value.Bool(false), new Value.Bool(true));
      case TIMESTAMP -> INSTANTS_MS.stream().<Value>map(Value.Int::new).toList();
    };
  }

  /** The first timestamp column, which is the quantum's if there is one. */
  Column time() {
    return schema.columns().stream()
        .filter(column -> column.type() == ColumnType.TIMESTAMP)
        .findFirst()
        .orElseThrow();
  }

  long count(List<Value> series, @Nullable TimeRange range) {
    int time = schema.columns().indexOf(time());
    return rows.stream()
        .filter(row -> series(row).equals(series))
        .map(row -> ((Value.Int) row.get(time)).value())
        .filter(ms -> range == null || (ms >= range.fromMs() && ms <= range.toMs()))
        .count();
  }

  List<Value> series(List<Value> row) {
    return schema.seriesColumns().stream().map(key -> row.get(schema.indexOf(key.name()))).toList();
  }

  private static PlantedTable of(String definition) {
    String ddl = "CREATE TABLE " + definition;
    try {
      var created =
          (Statement.CreateTable) SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(ddl));
      return new PlantedTable(ddl, created.schema(), plant(created.schema()));
    } catch (SqlException e) {
      throw new IllegalStateException(ddl, e);
    }
  }

  private static List<List<Value>> plant(TableSchema schema) {
    Dice dice = new Dice(0);
    List<List<Value>> rows = new ArrayList<>();
    for (int series = 0; series < (schema.seriesColumns().isEmpty() ? 1 : SERIES); series++) {
      for (long instantMs : INSTANTS_MS) {
        for (long ms = instantMs - 1; ms <= instantMs + 1; ms++) {
          for (int seq = 0; seq < (schema.column("seq") == null ? 1 : SERIES); seq++) {
            rows.add(row(schema, series, ms, seq, dice));
          }
        }
      }
    }
    return rows;
  }

  private static List<Value> row(TableSchema schema, int series, long ms, int seq, Dice dice) {
    List<Value> row = new ArrayList<>();
    for (Column column : schema.columns()) {
      List<Value> values = values(column.type());
      if (schema.seriesColumns().contains(column)) {
        row.add(values.get(series));
      } else if (column.name().equals("seq")) {
        row.add(values.get(seq));
      } else if (schema.nullable().contains(column.name())) {
        row.add(dice.percent(25) ? Value.NULL : dice.pick(values));
      } else {
        row.add(column.type() == ColumnType.TIMESTAMP ? new Value.Int(ms) : dice.pick(values));
      }
    }
    return row;
  }

  private static Value bytes(String hex) {
    return new Value.Bytes(ByteString.fromHex(hex));
  }
}
