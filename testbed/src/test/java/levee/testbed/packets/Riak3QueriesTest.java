package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.START_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.protocol.pb.Connection;
import levee.protocol.pb.Riak;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.wire.Cells;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Riak TS 3.0's SQL is answered at any size, and what would crash its node never gets there. */
class Riak3QueriesTest extends RigTest {
  private static final int QUERY_BUFFER = 1027;
  private static final Value RAW = new Value.Bytes(ByteString.fromHex("ff00"));
  private static final List<String> TABLES = List.of("by_day", "newest_first", "whole");

  /** A statement that crashes a node in protobuf with this code, and its right answer. */
  private record Crasher(String list, String tail, int code, List<List<Value>> rows) {
    String on(String table) {
      return "SELECT %s FROM %s WHERE s = 'a' AND time >= %d AND time < %d %s"
          .formatted(list, table, START_MS, START_MS + DAY_MS, tail);
    }
  }

  private static final List<Crasher> CRASHERS =
      List.of(
          new Crasher("n", "LIMIT 10 OFFSET 4", QUERY_BUFFER, List.of()),
          new Crasher("n", "AND n > 9 ORDER BY n LIMIT 1 OFFSET 1", QUERY_BUFFER, List.of()),
          new Crasher("MEDIAN(n)", "AND n > 9", QUERY_BUFFER, row(Value.NULL)),
          new Crasher("MODE(seen)", "", QUERY_BUFFER, row(Value.NULL)),
          new Crasher("COUNT(*)", "GROUP BY time(seen, 1h)", RiakError.TIMEOUT, row(integer(3))),
          new Crasher("time(seen, 1h)", "AND n = 1", RiakError.TIMEOUT, row(Value.NULL)),
          new Crasher("n, raw", "AND n = 1", RiakError.GENERAL, row(integer(1), RAW)),
          new Crasher(
              "MEDIAN(n), PERCENTILE_CONT(n, 0.25)",
              "",
              RiakError.GENERAL,
              row(integer(2), new Value.Real(1.5))));

  @BeforeEach
  void load() throws IOException {
    rig = new Rig(1, RiakVersion.TS_3_0);
    String columns =
        "CREATE TABLE %s (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, n SINT64, seen TIMESTAMP,"
            + " raw BLOB, PRIMARY KEY (%s))";
    rig.create(columns.formatted("by_day", "(s, QUANTUM(time, 1, 'd')), s, time"));
    rig.create(columns.formatted("newest_first", "(s, QUANTUM(time, 1, 'd')), s, time DESC"));
    rig.create(columns.formatted("whole", "(s), s, time"));
    for (String table : TABLES) {
      rig.load(
          table,
          Stream.of(1, 2, 3)
              .map(
                  n -> List.of(Value.text("a"), integer(START_MS + n), integer(n), Value.NULL, RAW))
              .toList());
    }
  }

  @Test
  void eachCrashesANodeThatIsAskedDirectly() throws IOException {
    for (Crasher crasher : CRASHERS) {
      try (Wire direct = rig.connectDirectly()) {
        assertThat(direct.ask(query(Encoding.PROTOBUF, crasher.on("by_day"))).error())
            .as(crasher.on("by_day"))
            .extracting(RiakError::code)
            .isEqualTo(crasher.code());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"mode, enforce", "mode, observe", "transcode, off"})
  void eachIsAnsweredThroughLevee(String setting, String value) throws Exception {
    rig.startHttp(setting, value);
    try (Wire client = rig.connect()) {
      for (Encoding encoding : Encoding.values()) {
        for (Crasher crasher : CRASHERS) {
          for (String table : TABLES) {
            assertThat(client.ask(query(encoding, crasher.on(table))).result().rows())
                .as(crasher.on(table))
                .isEqualTo(crasher.rows());
          }
          ByteBuf covered = covered(client, encoding, crasher.on("by_day"));
          assertThat(client.ask(covered).result().rows()).isEqualTo(crasher.rows());
        }
      }
      String onInteger = new Crasher("PERCENTILE_CONT(n, 0.5)", "", 0, List.of()).on("by_day");
      assertThat(client.ask(query(Encoding.PROTOBUF, onInteger)).result())
          .isEqualTo(
              new Result(List.of(new Column("n", ColumnType.DOUBLE)), row(new Value.Real(2))));
    }
    try (HttpSocket client = rig.connectHttp()) {
      assertThat(client.query(CRASHERS.get(0).on("by_day")).text())
          .isEqualTo("{\"columns\":[\"n\"],\"rows\":[]}");
      assertThat(client.query(CRASHERS.get(2).on("whole")).text())
          .isEqualTo("{\"columns\":[\"n\"],\"rows\":[[[]]]}");
      assertThat(client.query(CRASHERS.get(7).on("by_day")).text())
          .isEqualTo("{\"columns\":[\"n\",\"n\"],\"rows\":[[2,1.5]]}");
    }
    for (String word : List.of("OFFSET", "MEDIAN", "MODE", "PERCENTILE", "(seen", "(\"seen")) {
      assertThat(rig.visits(visit -> visit.mentions(word))).as(word).isEmpty();
    }
  }

  @Test
  void aGetOfABlobInProtobufIsAnswered() throws IOException {
    rig.start();
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      for (ByteBuf harmless : List.of(get("by_day", 9), get("missing", 1))) {
        assertThat(client.ask(harmless.copy())).isEqualTo(direct.ask(harmless));
      }
      assertThat(direct.ask(get("by_day", 1)).error().message()).startsWith("Error processing");

      Reply reply = client.ask(get("by_day", 1));

      assertThat(reply.code()).isEqualTo(MessageCode.TS_GET_REPLY);
      assertThat(reply.result().rows())
          .isEqualTo(row(Value.text("a"), integer(START_MS + 1), integer(1), Value.NULL, RAW));
    }
  }

  private static ByteBuf get(String table, int ms) {
    var get =
        Riak.TsGetReq.newBuilder()
            .setTable(ByteString.copyFromUtf8(table))
            .addKey(Cells.toProtobuf(Value.text("a"), ColumnType.VARCHAR))
            .addKey(Cells.toProtobuf(integer(START_MS + ms), ColumnType.TIMESTAMP));
    return Frames.protobuf(FrameSocket.HEAP, MessageCode.TS_GET, get.build());
  }

  /** Riak's own context for a day of a DESC table ends on the next day's first millisecond. */
  @Test
  void aCoverContextIsAnsweredForOneQuantumAndRefusedForMore() throws IOException {
    rig.start();
    String sql = new Crasher("MEDIAN(n)", "", 0, List.of()).on("newest_first");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(coveredUntil(sql, START_MS + DAY_MS)).result().rows())
          .isEqualTo(row(integer(2)));
      assertThat(refusal(client.ask(coveredUntil(sql, START_MS + DAY_MS + 1)), RiakError.PARSE))
          .contains("crashes", "several quanta");
    }
    assertThat(rig.visits(visit -> visit.mentions("MEDIAN"))).isEmpty();
  }

  @Test
  void oversizedQueriesAreAnsweredFromSlices() throws Exception {
    rig.withRows(0).load("flow", rows("a", 0, 900_000, 12_000));
    String all = select("a", 0, 125 * DAY_MS);
    ByteBuf median = query(all.replace("*", "MEDIAN(level), PERCENTILE_CONT(level, 0.99)"));
    ByteBuf buckets =
        query(
            all.replace("*", "time(time, 7d), COUNT(*), MAX(level)") + " GROUP BY time(time, 7d)");
    List<Result> whole;
    try (Wire direct = rig.connectDirectly()) {
      whole = List.of(direct.ask(median).result(), direct.ask(buckets).result());
    }
    rig.start("oversized", "slice", "limits.quanta", "2", "slicing.slice_size", "1MB");
    try (Wire client = rig.connect()) {
      assertThat(List.of(client.ask(median).result(), client.ask(buckets).result()))
          .isEqualTo(whole);
      assertThat(client.ask(query(all.replace("*", "now()"))).result().rows())
          .hasSize(12_000)
          .satisfies(rows -> assertThat(rows.stream().distinct()).hasSize(1));
    }
    assertThat(rig.metric("levee_slices_total")).isGreaterThan(6);
  }

  /** The rows that are presumed of even one millisecond cost more than a slice aims at. */
  @Test
  void wideRowsAreNotReadAMillisecondAtATime() throws Exception {
    rig.create(
        "CREATE TABLE wide (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, n SINT64 NOT NULL,"
            + " raw BLOB, PRIMARY KEY ((s, QUANTUM(time, 1, 'd')), s, time, n))");
    Value raw = new Value.Bytes(ByteString.copyFrom(new byte[8000]));
    rig.load(
        "wide",
        IntStream.range(0, 20)
            .mapToObj(n -> List.of(Value.text("a"), integer(START_MS + 50L * n), integer(n), raw))
            .toList());
    rig.start();
    String second =
        "SELECT * FROM wide WHERE s = 'a' AND time >= %d AND time < %d"
            .formatted(START_MS, START_MS + 1000);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(second)).rows()).isEqualTo(20);
      assertThat(client.ask(query(second + " LIMIT 50 OFFSET 1")).rows()).isEqualTo(19);
    }
    assertThat(rig.metric("levee_slices_total")).isLessThan(50);
  }

  @Test
  void aColumnThatPassesMergeMemoryIsRefused() throws IOException {
    rig.withRows(2000).start("slicing.merge_memory", "8kB");
    try (Wire client = rig.connect()) {
      ByteBuf tooMany = query(select(1001).replace("*", "MEDIAN(level)"));
      assertThat(refusal(client.ask(tooMany), RiakError.RESULT_TOO_BIG)).contains("merge_memory");
      assertThat(client.ask(query(select(1000).replace("*", "MEDIAN(level)"))).rows()).isOne();
    }
  }

  @Test
  void aFewBucketsArePricedBelowOneForEachRow() throws Exception {
    rig.withRows(20_000).start();
    String sql = select(20_000).replace("*", "COUNT(*)") + " GROUP BY time(time, %s)";

    long daily = rig.explain("", sql.formatted("1d")).get("bytes").asLong();

    assertThat(daily).isLessThan(rig.explain("", sql.formatted("1ms")).get("bytes").asLong());
  }

  private static ByteBuf covered(Wire client, Encoding encoding, String sql) throws IOException {
    ByteString day = ByteString.copyFromUtf8(new Crasher("*", "", 0, List.of()).on("by_day"));
    ByteBuf plan = client.ask(Coverage.request(FrameSocket.HEAP, "by_day", day)).frame();
    ByteString context = Connection.Plan.parseFrom(Frames.body(plan)).getEntries(0).getDetail();
    return QueryFrames.query(FrameSocket.HEAP, encoding, ByteString.copyFromUtf8(sql), context);
  }

  private static ByteBuf coveredUntil(String sql, long toMs) {
    ByteString context = Packets.cover(BigInteger.ZERO, START_MS, toMs);
    return QueryFrames.query(FrameSocket.HEAP, Encoding.TTB, ByteString.copyFromUtf8(sql), context);
  }

  private static Value integer(long value) {
    return new Value.Int(value);
  }

  private static List<List<Value>> row(Value... cells) {
    return List.of(List.of(cells));
  }
}
