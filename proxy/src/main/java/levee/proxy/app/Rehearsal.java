package levee.proxy.app;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import levee.protocol.merge.SlicePlan;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.result.RowStream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.ProbeFilter;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplyScanner;
import levee.protocol.wire.RequestReader;

/**
 * Reads a query and transcodes its reply in memory while the server starts, so that the first
 * client does not wait for that code to be loaded and compiled. It sends nothing and keeps nothing.
 */
final class Rehearsal {
  private static final String TABLE =
      "CREATE TABLE t (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, d DOUBLE, n SINT64,"
          + " PRIMARY KEY ((s, QUANTUM(time, 1, 'd')), s, time))";
  private static final String SELECT = "SELECT * FROM t WHERE s = 'a' AND time > 1 AND time < 9";
  private static final int ROUNDS = 40;
  private static final int ROWS = 500;

  private Rehearsal() {}

  static void start() {
    Thread thread = new Thread(Rehearsal::run, "levee-rehearsal");
    thread.setDaemon(true);
    thread.start();
  }

  private static void run() {
    try {
      TableSchema schema =
          ((Statement.CreateTable)
                  SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(TABLE)))
              .schema();
      List<Value> row =
          List.of(
              Value.text("gauge"), new Value.Int(1L << 40), new Value.Real(0.3), new Value.Int(7));
      ByteBuf reply =
          Results.write(
              ByteBufAllocator.DEFAULT,
              RiakVersion.TS_1_5,
              Encoding.TTB,
              new Result(schema.columns(), Collections.nCopies(ROWS, row)));
      for (int round = 0; round < ROUNDS; round++) {
        transcode(read(schema, round % 2 == 0 ? Encoding.TTB : Encoding.PROTOBUF), reply);
      }
      reply.release();
    } catch (SqlException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Scan read(TableSchema schema, Encoding encoding) throws SqlException {
    ByteString sql = ByteString.copyFromUtf8(SELECT);
    ByteBuf frame = QueryFrames.query(ByteBufAllocator.DEFAULT, encoding, sql);
    var unused = new RequestReader().read(frame);
    frame.release();
    Scan scan =
        ScanReader.read(
            (Statement.Select) SqlParser.parse(RiakVersion.TS_1_5, sql),
            schema,
            ZoneOffset.UTC,
            null);
    var unusedToo = SqlWriter.probe(scan, ProbeFilter.NULL_KEY);
    return scan;
  }

  private static void transcode(Scan scan, ByteBuf reply) {
    var writer = new ReplyWriter(RiakVersion.TS_1_5, Encoding.PROTOBUF);
    var unused = new ReplyScanner(ReplyKind.QUERY).scan(reply.duplicate());
    new RowStream(new SlicePlan(scan).merger(writer, 0)).accept(reply);
    var unusedToo = writer.finish();
  }
}
