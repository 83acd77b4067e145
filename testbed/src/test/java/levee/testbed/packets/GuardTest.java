package levee.testbed.packets;

import static levee.testbed.packets.Packets.error;
import static levee.testbed.packets.Packets.ping;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Verdicts as clients and operators see them. */
class GuardTest extends RigTest {
  private static final int ROWS = 50_000;
  private static final int REFUSED = RiakError.RESULT_TOO_BIG;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aRefusalGivesItsGroundsAndARangeThatIsThenAnswered(Encoding encoding) throws Exception {
    rig(1).withRows(ROWS).start("budget", "100MB");
    ByteBuf tooLarge = query(encoding, select(ROWS));
    try (Wire client = rig.connect()) {
      Reply reply = client.ask(tooLarge);

      assertThat(reply.code())
          .isEqualTo(encoding == Encoding.TTB ? MessageCode.TTB : MessageCode.ERROR);
      String text = refusal(reply, REFUSED);
      assertThat(text)
          .contains("too large", "2017-03-14T00:00:00Z to 2017-04-17T17:19:59.999Z", "predicted")
          .contains("available 100 MB")
          .doesNotContain("flow", "station");
      assertThat(rig.visits(visit -> visit.request().equals(tooLarge))).isEmpty();
      Matcher fits = Pattern.compile("would fit: .*\\((\\d+) to (\\d+)\\)").matcher(text);
      assertThat(fits.find()).as(text).isTrue();
      String advised =
          "SELECT * FROM flow WHERE station = 'a' AND time >= %s AND time <= %s"
              .formatted(fits.group(1), fits.group(2));
      Reply answer = client.ask(query(encoding, advised));
      assertThat(answer.rows()).as("%s", answer.error()).isGreaterThan(1000);
    }
  }

  @Test
  void aLargeProtobufQueryIsAskedInTtbAndASmallOneAsItIs() throws Exception {
    // Counted, and with room for the bound of however slow a probe.
    rig(1).withRows(10_000).start("budget", "1TB", "max_wait", "1m");
    rig.explain("", select(200));
    ByteBuf large = query(Encoding.PROTOBUF, select(10_000));
    ByteBuf small = query(Encoding.PROTOBUF, select(200));
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(small)).isEqualTo(direct.ask(small));
      assertThat(client.ask(large)).isEqualTo(direct.ask(large));

      assertThat(rig.visits(visit -> visit.code() == MessageCode.TS_QUERY))
          .extracting(Tap.Visit::request)
          .containsExactly(small);
    }
  }

  @Test
  void aClientsAutomaticResendsAreCountedAsRepeatsOfOneRefusal() throws Exception {
    rig(1).withRows(1).start();
    ByteBuf harmful = query(select(1) + " LIMIT 5 OFFSET -1");
    try (Wire client = rig.connect()) {
      client.ask(query(select(1)));
      client.send(harmful, harmful, harmful);

      Reply first = client.receive();
      assertThat(List.of(client.receive(), client.receive())).containsOnly(first);
      assertThat(rig.metric("levee_verdicts_total", "\"refuse\"")).isEqualTo(1);
      assertThat(rig.metric("levee_repeats_total")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM flow WHERE station = 'a' AND time > 1 AND time < 9 LIMIT 5 OFFSET -1",
        "SELECT time FROM flow WHERE station = 'a' AND time > 1 AND time < 9 ORDER BY level",
        "SELECT * FROM flow WHERE station = 'a' AND time > '2017-W11' AND time < '2018'",
        "SELECT * FROM flow WHERE station = 'a' AND time >= -5000 AND time <= -1000",
        "SELECT * FROM flow WHERE station = 'a' AND time > 1 AND time < 9 AND 1 = 1",
        "SELECT * FROM flow WHERE station = 'a' AND time > 1 AND time < 2592000000000000000",
        "SHOW CREATE TABLE flow"
      })
  void whatWouldHurtANodeGetsAPlainErrorOnALivingConnection(String sql) throws Exception {
    rig(1).withRows(1).start();
    try (Wire client = rig.connect()) {
      Reply reply = client.ask(query(Encoding.PROTOBUF, sql));

      assertThat(reply.refused()).isTrue();
      assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
      assertThat(
              rig.visits(visit -> visit.code() == MessageCode.TS_QUERY || visit.mentions("COUNT")))
          .isEmpty();
    }
  }

  @Test
  void aBoundInSecondsEarnsAHint() throws Exception {
    rig(1).withRows(ROWS).start("budget", "100MB");
    try (Wire client = rig.connect()) {
      String sql = "SELECT * FROM flow WHERE station = 'a' AND time > 1489449600 AND time < '2018'";

      assertThat(refusal(client.ask(query(sql)), REFUSED)).contains("looks like seconds");
    }
  }

  @Test
  void aTableCreatedElsewhereIsFoundByItsNextQuery() throws Exception {
    rig(1).start();
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(query(select(5)))).isEqualTo(direct.ask(query(select(5))));
      assertThat(client.ask(query(select(5))).error().code()).isEqualTo(RiakError.TABLE_INACTIVE);
      rig.withRows(5);

      assertThat(client.ask(query(select(5))).rows()).isEqualTo(5);
    }
  }

  @Test
  void aQueryWaitsForRoomAndIsDroppedIfItsClientLeaves() throws Exception {
    rig(1).withRows(ROWS).start("budget", "2GB");
    ByteBuf running = query(select(ROWS - 1));
    ByteBuf abandoned = query(select(ROWS - 2));
    rig.explain("?encoding=ttb", select(ROWS));
    CountDownLatch release = new CountDownLatch(1);
    rig.on(
        visit -> visit.request().equals(running),
        visit -> {
          release.await();
          visit.pass();
        });
    try (Wire gone = rig.connect();
        Wire stays = rig.connect();
        Wire leaves = rig.connect();
        Wire waits = rig.connect();
        Wire small = rig.connect()) {
      gone.send(running);
      // Or the two would share one execution.
      await(() -> !rig.visits(visit -> visit.request().equals(running)).isEmpty());
      stays.send(running);
      await(() -> rig.visits(visit -> visit.request().equals(running)).size() == 2);
      leaves.send(abandoned);
      waits.send(query(select(ROWS)));
      await(() -> rig.metric("levee_queries_waiting") == 2);
      assertThat(small.ask(query(select(5))).rows()).isEqualTo(5);

      gone.reset();
      leaves.socket().close();
      await(() -> rig.metric("levee_queries_waiting") == 1);
      await(() -> rig.metric("levee_client_connections") == 3);
      assertThat(rig.metric("levee_queries_running")).as("hanging up cancels nothing").isEqualTo(2);
      release.countDown();

      assertThat(stays.receive().rows()).isEqualTo(ROWS - 1);
      assertThat(waits.receive().rows()).isEqualTo(ROWS);
      assertThat(rig.visits(visit -> visit.request().equals(abandoned))).isEmpty();
      await(() -> rig.metric("levee_queries_running") == 0);
    }
  }

  @Test
  void observeModeRelaysWhatItWouldRefuseUntilItIsToldToEnforce() throws Exception {
    rig(1).withRows(ROWS).start("budget", "100MB", "mode", "observe");
    ByteBuf tooLarge = query(Encoding.PROTOBUF, select(ROWS));
    try (Wire client = rig.connect()) {
      assertThat(client.ask(tooLarge).rows()).isEqualTo(ROWS);
      assertThat(rig.visits(visit -> visit.request().equals(tooLarge))).hasSize(1);
      await(() -> rig.metric("levee_verdicts_total", "would_refuse") == 1);

      rig.levee().reload(rig.settings("mode", "enforce"));
      refusal(client.ask(tooLarge), REFUSED);
    }
  }

  @Test
  void explainSuggestsARangeWhereOneReplyIsAllThatIsKnown() throws Exception {
    rig(1).withRows(ROWS).start("budget", "100MB", "mode", "observe");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(ROWS))).rows()).isEqualTo(ROWS);
    }
    assertThat(rig.explain("", select(ROWS)).get("message").asText()).contains("would fit");
  }

  @Test
  void rulesSetACapOrSlicingForATableOrAClient() throws Exception {
    Path file = folder.resolve("levee.yaml");
    Files.writeString(
        file,
        """
        rules:
          - table: flow
            oversized: slice
          - client: 10.1.0.0/16
            max_rows: 100
          - client: 10.1.2.3
            table: [other, flow]
            max_rows: 1000
            priority: high
          - client: 10.9.9.9
            threshold: 1%
            oversized: refuse
        """);
    rig(1)
        .withRows(ROWS)
        .withFile(file)
        .start("budget", "100MB", "proxy_protocol_from", "127.0.0.1");

    assertThat(refusal(askFrom("10.1.0.7", select(500)), REFUSED)).contains("cap of 100 rows");
    assertThat(askFrom("10.1.2.3", select(500)).rows()).isEqualTo(500);
    assertThat(refusal(askFrom("10.1.2.3", select(ROWS)), REFUSED)).contains("cap of 1,000");
    assertThat(refusal(askFrom("10.9.9.9", select(10_000)), REFUSED)).contains("too large");
    assertThat(askFrom("10.2.0.1", select(10_000)).rows()).isEqualTo(10_000);
    assertThat(rig.explain("?client=10.2.0.1", select(ROWS)).get("verdict").asText())
        .isEqualTo("slice");
    assertThat(refusal(askFrom("10.2.0.1", select(ROWS).replace("*", "level, COUNT(*)")), REFUSED))
        .contains("cannot be sliced", "neither aggregated nor grouped");
  }

  private Reply askFrom(String address, String sql) throws IOException {
    try (Wire client = rig.connect()) {
      client.send(Packets.proxyHeader(address, "10.0.0.1", 8087), query(sql));
      return client.receive();
    }
  }

  @Test
  void aQueryThatRiaksOwnLimitRejectsIsSlicedWhereSlicingIsOn() throws Exception {
    rig(1).withRows(500).start("oversized", "slice");
    ByteBuf whole = query(select(500));
    rig.on(
        visit -> visit.request().equals(whole),
        visit -> visit.levee().send(error(REFUSED, "Projected result is too big", Encoding.TTB)));
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(whole)).isEqualTo(direct.ask(whole));
    }
  }

  @Test
  void explainGivesTheReadingAndTheVerdictWithoutRunningTheQuery() throws Exception {
    rig(1).withRows(ROWS).start("budget", "100MB");

    JsonNode fits = rig.explain("?encoding=pb", select(1000));
    assertThat(fits.get("table").asText()).isEqualTo("flow");
    assertThat(fits.get("series").toString()).isEqualTo("{\"station\":\"a\"}");
    assertThat(fits.get("from_ms").asLong()).isEqualTo(Rig.START_MS);
    assertThat(fits.get("to_ms").asLong()).isEqualTo(Rig.START_MS + 1000 * Rig.MINUTE_MS - 1);
    assertThat(fits.get("rows").asLong()).isBetween(950L, 1050L);
    assertThat(fits.get("verdict").asText()).isEqualTo("admit");
    JsonNode tooLarge = rig.explain("?encoding=ttb", select(ROWS));
    assertThat(tooLarge.get("bytes").asLong()).isGreaterThan(90_000_000);
    assertThat(tooLarge.get("reason").asText()).isEqualTo("too_large");
    assertThat(rig.explain("", "SELECT FROM").get("reason").asText()).isEqualTo("invalid");
    assertThat(rig.explain("", "SHOW TABLES").get("reason").asText()).isEqualTo("not_a_select");
    assertThat(rig.admin().post("/api/v1/explain?encoding=xml", select(1)).statusCode())
        .isEqualTo(400);
    assertThat(rig.visits(visit -> visit.mentions(select(1000)))).isEmpty();
  }
}
