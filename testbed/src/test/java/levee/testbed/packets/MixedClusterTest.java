package levee.testbed.packets;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.client.FrameSocket.HEAP;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import levee.protocol.pb.Riak;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.proxy.app.Checkup;
import levee.proxy.app.Finding;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cluster in the middle of an upgrade. Clients take the nodes for their homes in turn. */
class MixedClusterTest extends RigTest {
  private static final String WITH_IN = select(100) + " AND level IN (0.25, 0.5)";

  /** Its key bounds it, so a slow probe cannot make it look large, and keep it from a retry. */
  private static final String UNPROBED = select("a", 0, 10);

  /** IN is a reserved word in 3.0. */
  private static final String OLD_ONLY = select(100).replace("*", "in").replace("flow", "old");

  private void mixed() throws IOException {
    rig(TS_1_5, TS_3_0).withRows(100);
    rig.create(
        "CREATE TABLE old (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, \"in\" DOUBLE,"
            + " PRIMARY KEY ((station, QUANTUM(time, 30, 'd')), station, time))");
    rig.load("old", List.of(Rig.row("a", 1)));
  }

  /** A client whose writes and pings go to this node. */
  private Wire clientOf(int node) throws IOException {
    while (true) {
      Wire client = rig.connect();
      int before = rig.tap(node).visits(visit -> visit.code() == 3).size();
      client.ask(Frames.empty(HEAP, 3));
      if (rig.tap(node).visits(visit -> visit.code() == 3).size() > before) {
        return client;
      }
      client.close();
    }
  }

  private static boolean scans(Tap.Visit visit) {
    return visit.mentions("SELECT");
  }

  @Test
  void aStatementThatBothRunIsAnsweredAsItsClientsNodeWould() throws IOException {
    mixed();
    rig.start();
    for (RiakVersion version : RiakVersion.values()) {
      try (Wire client = clientOf(version == TS_1_5 ? 0 : 1);
          Wire direct = Wire.to(rig.standIn(version).address())) {
        assertThat(client.ask(query(select(100)))).isEqualTo(direct.ask(query(select(100))));
      }
    }
  }

  @Test
  void whatOnlyTheNewVersionRunsReachesOnlyItsNodes() throws Exception {
    mixed();
    rig.start();
    try (Wire client = clientOf(0)) {
      assertThat(client.ask(query(WITH_IN)).rows()).isEqualTo(2);
      assertThat(client.ask(query(select(100).replace("*", "MEDIAN(level)"))).rows()).isEqualTo(1);
      assertThat(client.ask(query("EXPLAIN " + WITH_IN)).error()).isNull();
      assertThat(client.ask(query("ALTER TABLE flow WITH (n_val = 3)")).error()).isNull();
      assertThat(
              client.ask(Coverage.request(HEAP, "flow", ByteString.copyFromUtf8(WITH_IN))).error())
          .isNull();
    }
    assertThat(rig.explain("", WITH_IN).path("verdict").asText()).isEqualTo("slice");
    assertThat(rig.tap(0).visits(visit -> scans(visit) || visit.mentions("ALTER"))).isEmpty();
  }

  @Test
  void whatOnlyTheOldVersionRunsReachesOnlyItsNodes() throws IOException {
    mixed();
    rig.start();
    try (Wire client = clientOf(1)) {
      assertThat(client.ask(query(OLD_ONLY)).rows()).isEqualTo(1);
    }
    assertThat(rig.tap(1).visits(MixedClusterTest::scans)).isEmpty();
  }

  @Test
  void withNoNodeThatCanRunItAStatementIsRejected() throws IOException {
    mixed();
    rig.start();
    rig.tap(1).kill();
    rig.awaitState(rig.tap(1), "down");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(WITH_IN)).error().code()).isEqualTo(RiakError.PARSE);
    }
    assertThat(rig.tap(0).visits(MixedClusterTest::scans)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"SELECT *, 1", "SELECT COUNT(*), 100", "INSERT, 0"})
  void whenTheLastNodeOfItsVersionDiesUnderItAnotherVersionAnswers(String fatal, int rows)
      throws IOException {
    mixed();
    rig.start();
    rig.tap(0).on(visit -> visit.mentions(fatal), visit -> rig.tap(0).kill());
    String sql =
        rows == 0 ? "INSERT INTO flow VALUES ('b', 5, 1.0)" : rows == 1 ? UNPROBED : select(rows);
    try (Wire client = clientOf(0)) {
      Reply reply = client.ask(query(sql));

      assertThat(reply.error()).isNull();
      assertThat(reply.rows()).isEqualTo(rows);
    }
  }

  @Test
  void whatOnlyALostNodeCouldRunIsNotResentToAnotherVersion() throws IOException {
    mixed();
    rig.start();
    rig.tap(1).on(visit -> visit.mentions("now()"), visit -> rig.tap(1).kill());
    try (Wire client = clientOf(1)) {
      assertThat(client.ask(query(UNPROBED.replace("*", "now()"))).error().message())
          .contains("no node is available");
    }
    assertThat(rig.tap(0).visits(MixedClusterTest::scans)).isEmpty();
  }

  @Test
  void aNodeThatComesBackUpgradedIsReadAndProbedAsItsNewVersion() throws Exception {
    rig(TS_1_5).standIn(TS_3_0);
    rig.withRows(100).start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(100))).rows()).isEqualTo(100);
      assertThat(client.ask(query(WITH_IN)).error().code()).isEqualTo(RiakError.PARSE);
      rig.tap(0).kill();
      rig.awaitState(rig.tap(0), "down");
      rig.tap(0).reviveAs(rig.standIn(TS_3_0).address());
      rig.awaitState(rig.tap(0), "healthy");
      int nullTests = rig.visits(visit -> visit.mentions("IS NULL")).size();

      assertThat(client.ask(query(WITH_IN)).rows()).isEqualTo(2);
      assertThat(rig.visits(visit -> visit.mentions("IS NULL"))).hasSize(nullTests);
    }
    assertThat(firstNode().path("version").asText()).isEqualTo("3.0.0");
  }

  private JsonNode firstNode() throws Exception {
    return new ObjectMapper().readTree(rig.admin().get("/api/v1/nodes").body()).get(0);
  }

  @Test
  void theFirstStatementWaitsForANodesVersion() throws Exception {
    CountDownLatch asked = new CountDownLatch(1);
    rig(TS_3_0)
        .withRows(100)
        .on(
            visit -> visit.code() == MessageCode.SERVER_INFO,
            visit -> {
              asked.await();
              visit.pass();
            });
    rig.launch("upstream.ping_timeout", "60s", "upstream.outage_wait", "60s", "max_wait", "60s");
    try (Wire client = rig.connect()) {
      client.send(query(WITH_IN));
      Rig.await(() -> rig.metric("levee_requests_total", "sql") == 1);
      assertThat(firstNode().hasNonNull("version")).isFalse();
      asked.countDown();

      assertThat(client.receive().rows()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"2.1.3, TS_1_5", "3.2.0, TS_3_0"})
  void anUnknownVersionIsTreatedAsTheNearestWithAWarning(String stated, RiakVersion nearest)
      throws Exception {
    var info =
        Riak.ServerInfoResp.newBuilder().setServerVersion(ByteString.copyFromUtf8(stated)).build();
    rig(nearest)
        .withRows(100)
        .on(
            visit -> visit.code() == MessageCode.SERVER_INFO,
            visit ->
                visit.levee().send(Frames.protobuf(HEAP, MessageCode.SERVER_INFO_REPLY, info)));
    rig.start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(WITH_IN)).error() == null).isEqualTo(nearest == TS_3_0);
    }
    assertThat(firstNode().path("server_version").asText()).isEqualTo(stated);
    assertThat(Checkup.run(rig.settings()))
        .filteredOn(finding -> finding.subject().startsWith("version of"))
        .singleElement()
        .matches(finding -> finding.status() == Finding.Status.WARN)
        .matches(finding -> finding.detail().contains(nearest.release()));
  }
}
