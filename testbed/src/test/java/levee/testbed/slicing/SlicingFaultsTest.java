package levee.testbed.slicing;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.client.FrameSocket.HEAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Headroom;
import levee.model.ledger.Priority;
import levee.model.ledger.Reservation;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlException;
import levee.protocol.wire.RiakError;
import levee.proxy.plan.Plan;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlicingFaultsTest {
  private static final String TABLE =
      "CREATE TABLE f (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, t VARCHAR,"
          + " PRIMARY KEY ((s, QUANTUM(time, 10, 's')), s, time))";

  /** 1,000 rows of 1 kB, in ten quanta. */
  private static final String SQL = "SELECT * FROM f WHERE s = 'a' AND time > 0 AND time <= 100000";

  /** The same rows. Its empty quanta slow a probe too much for the query to go in protobuf. */
  private static final String TRANSCODED = SQL.replace("100000", "400000");

  private static StandIn node;
  private static Reply whole;

  @TempDir Path folder;
  private Meddler meddler;
  private Rig rig;
  private final List<Reservation> others = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void load() throws IOException {
    node = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 0, 1));
    try (RiakConnection direct = new RiakConnection(node.address())) {
      direct.query(TTB, TABLE).requireSuccess();
      Value text = Value.text("x".repeat(1000));
      direct
          .put(
              "f",
              IntStream.rangeClosed(1, 1000)
                  .mapToObj(i -> List.of(Value.text("a"), new Value.Int(i * 100L), text))
                  .toList())
          .requireSuccess();
      for (long time = 1; time <= 50; time++) {
        var row = List.of(Value.text("wide"), new Value.Int(time), Value.text("x".repeat(100_000)));
        direct.put("f", List.of(row)).requireSuccess();
      }
      whole = direct.query(PROTOBUF, SQL);
    }
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  private void open(String... keysAndValues) throws IOException {
    Map<String, String> settings =
        new HashMap<>(
            Map.of("slicing.slice_size", "2MB", "spool.dir", folder.resolve("spool").toString()));

    for (int i = 0; i < keysAndValues.length; i += 2) {
      settings.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    meddler = new Meddler(node.address());
    rig = new Rig(node.address(), meddler.address(), settings);
  }

  @AfterEach
  void everythingIsGivenBack() throws IOException {
    try {
      others.forEach(other -> other.release(Ending.UNSENT));
      rig.skip(Duration.ofMinutes(2));
      await()
          .pollInterval(Duration.ofMillis(5))
          .untilAsserted(
              () -> {
                assertThat(rig.spool.usedBytes()).isZero();
                assertThat(rig.metric("levee_sliced_queries")).isZero();
                assertThat(rig.admission.snapshot().nodes().get(0).reservedBytes()).isZero();
              });
    } finally {
      rig.close();
      meddler.close();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {RiakError.RESULT_TOO_BIG, RiakError.TOO_MANY_QUANTA})
  void halvesTheSlicesThatRiaksLimitsReject(int code) throws Exception {
    open();
    meddler.script = (request, reply) -> reply.rows() > 40 ? error(code, "limit") : reply.frame();
    assertThat(rig.sliced(scan(SQL), PROTOBUF)).isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({"1013, no response from backend", "1001, overload"})
  void asksAgainAfterAPassingError(int code, String text) throws Exception {
    open();
    meddler.script = (request, reply) -> request == 2 ? error(code, text) : reply.frame();
    assertThat(rig.sliced(scan(SQL), PROTOBUF)).isEqualTo(whole);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 5000})
  void asksAgainIfAConnectionBreaksBeforeOrAmongTheRows(int bytes) throws Exception {
    open();
    meddler.script =
        (request, reply) -> request == 2 ? reply.frame().slice(0, bytes) : reply.frame();
    assertThat(rig.sliced(scan(SQL), PROTOBUF)).isEqualTo(whole);
  }

  @Test
  void givesAnErrorAndNoRowsIfASliceTooLongToHoldBreaksOff() throws Exception {
    open("slicing.slice_size", "100GB");
    meddler.script =
        (request, reply) ->
            reply.frame().slice(0, Math.min(4_900_000, reply.frame().readableBytes()));
    assertRefused(rig.sliced(scan(SQL.replace("'a'", "'wide'")), PROTOBUF), "broke off");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mergesInOrderASliceThatTheNextHasOvertaken(boolean fails) throws Exception {
    open();
    meddler.script =
        (request, reply) -> {
          if (request != 3) {
            return reply.frame();
          }
          await().pollInterval(Duration.ofMillis(5)).until(() -> meddler.requests.get() > 3);
          return fails ? error(1001, "overload") : reply.frame();
        };
    assertThat(rig.sliced(scan(SQL), PROTOBUF)).isEqualTo(whole);
  }

  @Test
  void saysWhyItHasStalled() throws Exception {
    open("slicing.deadline", "1m");
    meddler.script =
        (request, reply) -> {
          if (request == 2) {
            Price slow = new Price(0, 0, Price.MAX, 0);
            others.add(rig.admission.charge(new Claim(slow, "other", Priority.NORMAL, 1, 0, 0), 0));
            others.add(rig.admission.charge(new Claim(slow, "other", Priority.NORMAL, 1, 0, 0), 0));
          }
          return reply.frame();
        };
    Rig.Query query = rig.query().slice(scan(SQL), TTB);
    await()
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              if (rig.admission.snapshot().waitingLarge() > 0) {
                rig.skip(Duration.ofSeconds(20));
              }
              return query.answer.isDone();
            });
    assertRefused(query.reply(), "has read nothing for");
    assertRefused(query.reply(), "since the node's query workers are busy");
  }

  @Test
  void givesUpOnASliceThatKeepsFailing() throws Exception {
    open();
    meddler.script = (request, reply) -> request > 2 ? error(1001, "overload") : reply.frame();
    assertRefused(rig.sliced(scan(SQL), TTB), "failed 4 times");
  }

  @Test
  void passesOnAnErrorOfTheQueryItself() throws Exception {
    open();
    meddler.script =
        (request, reply) -> request == 3 ? error(1001, "Divide by zero") : reply.frame();
    assertThat(rig.sliced(scan(SQL), PROTOBUF).frame())
        .isEqualTo(new RiakError(1001, "Divide by zero").toFrame(HEAP, PROTOBUF));
  }

  @Test
  void stopsAsSoonAsALimitIsMet() throws Exception {
    open();
    assertThat(rig.sliced(scan(SQL + " LIMIT 3"), TTB).rows()).isEqualTo(3);
    assertThat(rig.sliced(scan(SQL + " ORDER BY time DESC LIMIT 3"), TTB).result().rows().get(0))
        .contains(new Value.Int(100_000));
    assertThat(meddler.requests).hasValue(2);
  }

  @Test
  void sendsNoMoreSlicesOnceTheClientHasLeft() throws Exception {
    open();
    Rig.Query query = rig.query();
    meddler.script =
        (request, reply) -> {
          if (request == 2) {
            query.left.complete(true);
          }
          return reply.frame();
        };
    query.slice(scan(SQL), TTB);
    await().until(() -> query.answer.isCancelled() && rig.metric("levee_sliced_queries") == 0);
    assertThat(meddler.requests).hasValue(2);
  }

  @Test
  void givesUpAtTheDeadline() throws Exception {
    open("slicing.deadline", "30s");
    meddler.script =
        (request, reply) -> {
          rig.skip(Duration.ofSeconds(16));
          return reply.frame();
        };
    assertRefused(rig.sliced(scan(SQL), TTB), "slicing.deadline");
    assertThat(meddler.requests).hasValue(2);
  }

  @Test
  void refusesAtOnceWhatItCouldNeverFinish() throws Exception {
    open("oversized", "slice", "limits.quanta", "2");
    Scan endless = scan(SQL.replace("100000", "9000000000000000000"));

    assertThat(((Plan.Refuse) rig.plan(endless)).refusal().text())
        .contains("quanta cannot be read");

    assertThat(rig.plan(scan(SQL))).isInstanceOf(Plan.Sliced.class);
  }

  @Test
  void givesUpIfNoSliceCouldEverBeAdmitted() throws Exception {
    open();
    rig.count(scan(SQL)).join();
    rig.admission.onHeadroom(0, new Headroom.Fixed(0));
    assertRefused(rig.sliced(scan(SQL), TTB), "given up");
    assertThat(meddler.requests).hasValue(0);
  }

  @Test
  void aSurveyWaitsOutALowSample() throws Exception {
    open();
    rig.admission.onHeadroom(0, new Headroom.Fixed(0));
    CompletableFuture<Void> counted = rig.count(scan(SQL));
    await().during(Duration.ofMillis(500)).until(() -> !counted.isDone());

    rig.admission.onHeadroom(0, new Headroom.Fixed(1_000_000_000));

    counted.join();
    assertThat(rig.plan(scan(SQL)).size().rows().estimate()).isEqualTo(1000);
  }

  @Test
  void runsOnlySoManyQueriesAtOnce() throws Exception {
    open("slicing.max_queries", "1");
    CompletableFuture<Void> secondAnswered = new CompletableFuture<>();
    meddler.script = (request, reply) -> secondAnswered.thenApply(done -> reply.frame()).join();
    Rig.Query first = rig.query().slice(scan(SQL), PROTOBUF);
    await().until(() -> rig.metric("levee_sliced_queries") == 1);
    Rig.Query impatient = rig.query().slice(scan(SQL), PROTOBUF);
    await()
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              rig.skip(Duration.ofSeconds(31));
              return impatient.answer.isDone();
            });
    assertRefused(impatient.reply(), "slicing.max_queries");
    Rig.Query waiting = rig.query().slice(scan(SQL), PROTOBUF);
    secondAnswered.complete(null);
    assertThat(first.reply()).isEqualTo(whole);
    assertThat(waiting.reply()).isEqualTo(whole);
  }

  @Test
  void capsOneResult() throws Exception {
    open("spool.max_result", "600kB");
    assertRefused(rig.sliced(scan(SQL), TTB), "spool.max_result");
    assertRefused(transcode(rig.query()).reply(), "spool.max_result");
  }

  @Test
  void spoolsInFilesThatHaveNoName() throws Exception {
    open();
    Rig.Query waiting = transcode(rig.query().notReading());
    await().until(waiting.received::isReadable);
    assertThat(rig.spool.usedBytes()).isPositive();
    assertThat(folder.resolve("spool")).isEmptyDirectory();
    assertThat(waiting.read().reply()).isEqualTo(whole);
  }

  @Test
  void givesAnErrorWhileTheDiskFailsAndThenRecovers() throws Exception {
    open();
    Files.delete(folder.resolve("spool"));
    Files.createFile(folder.resolve("spool"));
    assertRefused(rig.sliced(scan(SQL), TTB), "spool's disk");
    Files.delete(folder.resolve("spool"));
    assertThat(rig.sliced(scan(SQL), PROTOBUF)).isEqualTo(whole);
  }

  @Test
  void freesTheDiskOfAClientThatLeavesOrNeverReads() throws Exception {
    open("spool.send_timeout", "200ms");
    Rig.Query leaves = transcode(rig.query().notReading());
    await().until(leaves.received::isReadable);
    leaves.hangUp();
    Rig.Query idle = transcode(rig.query().notReading());
    await().until(() -> leaves.answer.isCancelled() && idle.answer.isCancelled());
    await().until(() -> rig.spool.usedBytes() == 0);
    assertThat(idle.received.readableBytes()).isLessThan(whole.frame().readableBytes());
  }

  @Test
  void asksAgainIfATranscodedReplyBreaksOff() throws Exception {
    open();
    assertThat(rig.plan(scan(TRANSCODED)).size().heavy()).as("a suspect if it breaks").isFalse();
    meddler.script =
        (request, reply) -> request == 1 ? reply.frame().slice(0, 700_000) : reply.frame();
    assertThat(transcode(rig.query()).reply()).isEqualTo(whole);
    assertThat(meddler.requests).hasValue(2);
  }

  private static Rig.Query transcode(Rig.Query query) throws SqlException {
    return query.transcode(TRANSCODED, scan(TRANSCODED));
  }

  private static Scan scan(String sql) throws SqlException {
    return Rig.scan(RiakVersion.TS_1_5, TABLE, sql);
  }

  private static ByteBuf error(int code, String text) {
    return new RiakError(code, text).toFrame(HEAP, TTB);
  }

  private static void assertRefused(Reply reply, String reason) {
    assertThat(reply.error()).isNotNull();
    assertThat(reply.error().code()).isEqualTo(RiakError.RESULT_TOO_BIG);
    assertThat(reply.error().message())
        .startsWith("levee: ")
        .contains(reason)
        .doesNotContain("timeout");
  }
}
