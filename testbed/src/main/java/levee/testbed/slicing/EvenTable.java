package levee.testbed.slicing;

import static levee.testbed.client.FrameSocket.HEAP;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;

/**
 * One station's readings in three columns, at the pace of 11.9 million a year. Each follows from
 * its index, so a reply can be checked where no node could answer the whole query.
 */
final class EvenTable {
  private static final String NAME = "slicing_year";
  private static final long START_MS = 1_483_228_800_000L;
  private static final long STEP_MS = 2650;
  private static final int BATCH_ROWS = 5000;
  private static final List<Column> COLUMNS =
      List.of(
          new Column("station", ColumnType.VARCHAR),
          new Column("time", ColumnType.TIMESTAMP),
          new Column("level", ColumnType.DOUBLE));

  private EvenTable() {}

  /** Writes the first so many rows, unless an earlier run has. One replica, to load faster. */
  static void load(RiakConnection node, long rows) throws IOException {
    if (node.query(Encoding.TTB, "DESCRIBE " + NAME).error() != null) {
      String create =
          "CREATE TABLE %s (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
              + " PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time)) WITH (n_val=1)";
      node.query(Encoding.TTB, create.formatted(NAME)).requireSuccess();
    }
    if (node.query(Encoding.TTB, select(rows - 1, rows)).result().rows().isEmpty()) {
      for (long from = 0; from < rows; from += BATCH_ROWS) {
        node.put(NAME, rows(from, Math.min(rows, from + BATCH_ROWS))).requireSuccess();
      }
    }
  }

  static String select(long fromRow, long endRow) {
    return "SELECT * FROM %s WHERE station = 'gauge1' AND time >= %s AND time < %s"
        .formatted(NAME, timeMs(fromRow), timeMs(endRow));
  }

  /** Whether this is, to the byte, the protobuf reply that holds the first so many rows. */
  static boolean isAnswer(Reply reply, long rows) {
    ByteBuf rest = reply.frame().slice().skipBytes(Frames.HEADER_BYTES);
    int headingBytes = 2 * body(0, 1).readableBytes() - body(0, 2).readableBytes();
    for (long from = 0; from < rows; from += BATCH_ROWS) {
      ByteBuf expected =
          body(from, Math.min(rows, from + BATCH_ROWS)).skipBytes(from == 0 ? 0 : headingBytes);
      int length = expected.readableBytes();
      if (rest.readableBytes() < length || !rest.readSlice(length).equals(expected)) {
        return false;
      }
    }
    return !rest.isReadable();
  }

  private static ByteBuf body(long fromRow, long endRow) {
    return Results.write(HEAP, Encoding.PROTOBUF, new Result(COLUMNS, rows(fromRow, endRow)))
        .skipBytes(Frames.HEADER_BYTES);
  }

  private static List<List<Value>> rows(long fromRow, long endRow) {
    return LongStream.range(fromRow, endRow)
        .mapToObj(
            i ->
                List.of(
                    Value.text("gauge1"),
                    new Value.Int(timeMs(i)),
                    new Value.Real((double) (i * 37 % 10_000) / 100)))
        .toList();
  }

  private static long timeMs(long row) {
    return START_MS + row * STEP_MS;
  }
}
