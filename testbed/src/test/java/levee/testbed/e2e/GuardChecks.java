package levee.testbed.e2e;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.client.FrameSocket.HEAP;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a client of the packaged Levee gets, beside what the node itself says. */
abstract class GuardChecks {
  private Deployment deployment;
  private RiakConnection direct;
  private RiakConnection guarded;

  @BeforeEach
  void connect(Deployment shared) throws Exception {
    deployment = shared;
    direct = new RiakConnection(shared.node);
    guarded = new RiakConnection(shared.levee.address());
  }

  @AfterEach
  void disconnect() throws Exception {
    direct.close();
    guarded.close();
  }

  @Test
  void theFirstQueryForSevenYearsIsRefusedAndTheFirstForADayAnswered() throws Exception {
    try (LeveeProcess fresh =
        deployment.launch(Map.of(), "--budget", "" + Deployment.BUDGET_BYTES)) {
      fresh.awaitReady();
      try (var client = new RiakConnection(fresh.address())) {
        assertThat(client.query(PROTOBUF, deployment.select("*", 1)).result().rows())
            .isEqualTo(deployment.rows(1));
        assertThat(client.query(PROTOBUF, deployment.sevenYears()).error().code()).isEqualTo(1022);
      }
      assertThat(fresh.admin().get("/metrics").body())
          .containsPattern("levee_verdicts_total\\{.*too_large.*} 1");
    }
  }

  @ParameterizedTest
  @EnumSource
  void admittedRepliesAreTheNodesOwnBytes(Encoding encoding) throws Exception {
    for (String sql :
        List.of(
            deployment.select("*", 1),
            deployment.select("*", 60),
            deployment.select("time, flow / 2, temperature", 30)
                + " AND (battery < 70 OR verified = false)",
            deployment.select("*", 30) + " AND temperature IS NULL",
            deployment.select("*", 30) + " AND battery > 100",
            deployment.select("COUNT(*), MIN(level), MAX(time), SUM(battery)", 60),
            deployment.select("quality, COUNT(*)", 1) + " GROUP BY quality",
            deployment.select("time, level", 1) + " ORDER BY time DESC LIMIT 3",
            "select * from %s where station = 'gauge-02' and time >= '2015-02' and time <= '2015-03'"
                .formatted(deployment.table),
            "DESCRIBE " + deployment.table)) {
      Reply reply = guarded.query(encoding, sql);
      assertThat(reply.error()).as(sql).isNull();
      assertThat(reply).as(sql).isEqualTo(riaksReply(encoding, sql, reply));
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatRiakRejectsGetsRiaksErrorCode(Encoding encoding) throws Exception {
    for (String sql :
        List.of(
            "SELECT * FORM rivers",
            "SELECT * FROM missing WHERE time > 1 AND time < 9",
            "DESCRIBE missing",
            "SELECT * FROM " + deployment.table + " WHERE station = 'a' AND time > 5",
            deployment.select("*", 100_000))) {
      Reply reply = guarded.query(encoding, sql);
      Reply riaks = direct.query(encoding, sql);
      assertThat(reply.code()).as(sql).isEqualTo(riaks.code());
      assertThat(reply.error().code()).as(sql).isEqualTo(riaks.error().code());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRefusalIsAnErrorInTheRequestsEncodingAndKeepsItsPlaceAmongPipelinedReplies(
      Encoding encoding) throws Exception {
    String day = deployment.select("*", 1);
    guarded.send(
        Unpooled.copiedBuffer(
            frame(encoding, day),
            frame(encoding, deployment.sevenYears()),
            Frames.empty(HEAP, MessageCode.PING)));

    assertThat(guarded.receive()).isEqualTo(direct.query(encoding, day));
    Reply refusal = guarded.receive();
    assertThat(guarded.receive()).isEqualTo(direct.ping());
    assertThat(refusal.code()).isEqualTo(encoding == TTB ? MessageCode.TTB : MessageCode.ERROR);
    assertThat(refusal.error().code()).isEqualTo(RiakError.RESULT_TOO_BIG);
    assertThat(refusal.error().message())
        .startsWith("levee: ")
        .contains("2015-01-01", "MB")
        .hasSizeLessThan(500)
        .doesNotContain("timeout", "notfound", deployment.table, deployment.busiest.name());
  }

  @Test
  void aTableCreatedThroughLeveeCanBeQueriedAtOnce() throws Exception {
    String table = Deployment.newTableName();
    String sql = askBeforeItExists(table);
    List<List<Value>> rows = createAndFill(guarded, table);
    assertThat(guarded.query(TTB, sql).result().rows()).isEqualTo(rows);
  }

  @Test
  void aTableCreatedElsewhereCanBeQueriedAtOnce() throws Exception {
    String table = Deployment.newTableName();
    String sql = askBeforeItExists(table);
    List<List<Value>> rows = createAndFill(direct, table);
    assertThat(guarded.query(TTB, sql).result().rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource
  void theSqlOfRiak3IsAnsweredOrRejectedAsTheNodeDoes(Encoding encoding) throws Exception {
    for (String sql :
        List.of(
            deployment.select("*", 2) + " AND battery IN (70, 80, 90)",
            deployment.select("MEDIAN(level)", 5),
            deployment.select("time(time, 1d), MAX(level)", 1) + " GROUP BY time(time, 1d)")) {
      Reply reply = guarded.query(encoding, sql);
      Reply riaks = riaksReply(encoding, sql, reply);
      if (deployment.version == RiakVersion.TS_3_0) {
        assertThat(reply.error()).as(sql).isNull();
        assertThat(reply).as(sql).isEqualTo(riaks);
      } else {
        assertThat(reply.error().code()).as(sql).isEqualTo(riaks.error().code());
      }
    }
  }

  /** A real 3.0 node loses the rows of about one filtered quantum in 160, so it is asked again. */
  private Reply riaksReply(Encoding encoding, String sql, Reply expected) throws Exception {
    Reply reply = direct.query(encoding, sql);
    for (int tries = 1;
        deployment.version.filtersCanCrash() && tries < 4 && !reply.equals(expected);
        tries++) {
      reply = direct.query(encoding, sql);
    }
    return reply;
  }

  private String askBeforeItExists(String table) throws Exception {
    String sql = deployment.busiest.select("*", table, Deployment.firstDays(1));
    assertThat(guarded.query(TTB, sql).error().code()).isEqualTo(RiakError.TABLE_INACTIVE);
    return sql;
  }

  private List<List<Value>> createAndFill(RiakConnection connection, String table)
      throws Exception {
    connection.query(TTB, deployment.readings.createTable(table, 1)).requireSuccess();
    List<List<Value>> rows = deployment.rows(1);
    connection.put(table, rows).requireSuccess();
    return rows;
  }

  private static ByteBuf frame(Encoding encoding, String sql) {
    return QueryFrames.query(HEAP, encoding, ByteString.copyFromUtf8(sql));
  }
}
