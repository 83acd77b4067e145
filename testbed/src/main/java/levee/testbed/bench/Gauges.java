package levee.testbed.bench;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.RiakConnection;

/** The benchmarks' table: a hundred short series for small queries, and a long one. */
final class Gauges {
  static final String CREATE =
      "CREATE TABLE bench (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
          + " flow DOUBLE, samples SINT64, quality VARCHAR,"
          + " PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))";
  static final long START_MS = 1_483_228_800_000L;
  static final long STEP_MS = 20_000;
  static final int STATIONS = 100;
  static final int STATION_ROWS = 1000;
  static final int LONG_STATION = STATIONS;

  static final List<ColumnType> TYPES =
      List.of(
          ColumnType.VARCHAR,
          ColumnType.TIMESTAMP,
          ColumnType.DOUBLE,
          ColumnType.DOUBLE,
          ColumnType.SINT64,
          ColumnType.VARCHAR);

  private static final String SELECT =
      "SELECT * FROM bench WHERE station = '%s' AND time >= %s AND time < %s";
  private static final int BATCH_ROWS = 1000;

  private Gauges() {}

  /** Creates and fills the table, as far as an earlier run has not. */
  static void load(RiakConnection node, int longRows) throws IOException {
    if (node.query(Encoding.TTB, "DESCRIBE bench").error() != null) {
      node.query(Encoding.TTB, CREATE).requireSuccess();
    }
    for (int station = 0; station <= LONG_STATION; station++) {
      int rows = station == LONG_STATION ? longRows : STATION_ROWS;
      if (rows > 0 && node.query(Encoding.TTB, select(station, rows - 1, 1)).rows() == 0) {
        for (int first = 0; first < rows; first += BATCH_ROWS) {
          node.put("bench", rows(station, first, Math.min(BATCH_ROWS, rows - first)))
              .requireSuccess();
        }
      }
    }
  }

  static String select(int station, int firstRow, int rows) {
    return SELECT.formatted(name(station), timeMs(firstRow), timeMs(firstRow + rows));
  }

  static ByteBuf query(Encoding encoding, int station, int firstRow, int rows) {
    return query(encoding, select(station, firstRow, rows));
  }

  /** With dates for bounds. */
  static ByteBuf datedQuery(Encoding encoding, int station, int firstRow, int rows) {
    Instant from = Instant.ofEpochMilli(timeMs(firstRow));
    Instant end = Instant.ofEpochMilli(timeMs(firstRow + rows));
    return query(encoding, SELECT.formatted(name(station), "'" + from + "'", "'" + end + "'"));
  }

  private static ByteBuf query(Encoding encoding, String sql) {
    return QueryFrames.query(FrameSocket.HEAP, encoding, ByteString.copyFromUtf8(sql));
  }

  static List<List<Value>> rows(int station, int firstRow, int rows) {
    return IntStream.range(firstRow, firstRow + rows)
        .mapToObj(
            row ->
                List.of(
                    Value.text(name(station)),
                    new Value.Int(timeMs(row)),
                    new Value.Real(row * 37 % 1000 / 100.0),
                    new Value.Real(row * 101L % 100_000 / 10.0),
                    new Value.Int(row % 200),
                    Value.text(row % 10 == 0 ? "P" : "A")))
        .toList();
  }

  static TimeRange range(int firstRow, int rows) {
    return new TimeRange(timeMs(firstRow), timeMs(firstRow + rows) - 1);
  }

  static Scan scan(TableSchema schema, int station, int firstRow, int rows) throws SqlException {
    Statement select =
        SqlParser.parse(
            RiakVersion.TS_1_5, ByteString.copyFromUtf8(select(station, firstRow, rows)));
    return ScanReader.read((Statement.Select) select, schema, ZoneOffset.UTC, null);
  }

  private static String name(int station) {
    return "gauge-" + (10_000_000 + station);
  }

  private static long timeMs(int row) {
    return START_MS + row * STEP_MS;
  }

  static TableSchema schema() throws SqlException {
    return ((Statement.CreateTable)
            SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(CREATE)))
        .schema();
  }
}
