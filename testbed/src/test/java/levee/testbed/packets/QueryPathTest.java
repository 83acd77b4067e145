package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Puts;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole queries, slices, counts and look-ups share one path, and so its guarantees. */
class QueryPathTest extends RigTest {
  private static final int REFUSED = RiakError.RESULT_TOO_BIG;
  private static final String DATED =
      "SELECT * FROM flow WHERE station = 'a' AND time >= '2017-03-14 00:00' AND time < '2017-03-14 00:05'";

  @TempDir Path folder;

  /** Of a query for the column {@code level}, which no count or sample names. */
  private static boolean isSlice(Tap.Visit visit) {
    return visit.mentions("level");
  }

  private static String idOf(String refusal) {
    Matcher id = Pattern.compile("\\[id (\\p{XDigit}{8})]$").matcher(refusal);
    assertThat(id.find()).as(refusal).isTrue();
    return id.group(1);
  }

  @Test
  void aReloadAppliesTheLimitOnQuanta() throws Exception {
    rig(1).withRows(1).start();
    ByteBuf year = query(select(365 * 1440));
    try (Wire client = rig.connect()) {
      assertThat(client.ask(year).rows()).isEqualTo(1);
      rig.levee().reload(rig.settings("limits.quanta", "2"));
      assertThat(refusal(client.ask(year), RiakError.TOO_MANY_QUANTA)).contains("at most 2");
    }
  }

  @Test
  void aPutBehindASlicedQueryIsStoredThoughItsClientLeavesDuringASlice() throws Exception {
    rig(1).withRows(30_000).start("budget", "60MB", "oversized", "slice");
    rig.explain("?encoding=ttb", select(30_000).replace("*", "level"));
    CountDownLatch gone = new CountDownLatch(1);
    Predicate<Tap.Visit> slice = QueryPathTest::isSlice;
    rig.on(
        slice,
        visit -> {
          gone.await();
          visit.pass();
        });
    try (Wire client = rig.connect()) {
      client.send(
          query(select(30_000).replace("*", "level")), Puts.ttb("flow", List.of(Rig.row("b", 0))));
      await(() -> !rig.visits(slice).isEmpty());
    }
    await(() -> rig.metric("levee_sliced_queries") == 1);
    gone.countDown();
    try (Wire direct = rig.connectDirectly()) {
      await(() -> direct.ask(query(select(1).replace("'a'", "'b'"))).rows() == 1);
    }
    await(() -> rig.metric("levee_sliced_queries") == 0);
  }

  @Test
  void aSlicedQueryThatIsGivenUpIsRefusedLikeAnyOther() throws Exception {
    rig(1).withRows(30_000).start("budget", "60MB", "oversized", "slice");
    rig.on(
        QueryPathTest::isSlice,
        visit -> visit.levee().send(Packets.error(1001, "overload", Encoding.TTB)));
    try (Wire client = rig.connect()) {
      assertRecordedAsARefusal(
          client.ask(query(select(30_000).replace("*", "level"))), "slice_failed");
    }
  }

  @Test
  void aMillisecondThatHoldsTooManyRowsIsRefusedLikeAnyOther() throws Exception {
    rig(1)
        .create(
            "CREATE TABLE burst (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, n SINT64 NOT NULL,"
                + " PRIMARY KEY ((s, QUANTUM(time, 1, 'd')), s, time, n))");
    rig.start("budget", "20MB", "oversized", "slice");
    try (var writer = new RiakConnection(rig.standInAddress());
        Wire client = rig.connect()) {

      writer
          .put(
              "burst",
              LongStream.range(0, 20_000)
                  .mapToObj(
                      n -> List.<Value>of(Value.text("a"), new Value.Int(5000), new Value.Int(n)))
                  .toList())
          .requireSuccess();
      Reply reply =
          client.ask(query("SELECT * FROM burst WHERE s = 'a' AND time > 0 AND time < 864000000"));
      assertThat(reply.error().message()).contains("one millisecond");
      assertRecordedAsARefusal(reply, "too_large");
    }
  }

  @Test
  void aTranscodedResultThatTheSpoolCannotHoldIsRefusedLikeAnyOther() throws Exception {
    rig(1).withRows(20_000).start("spool.max_result", "100kB");
    try (Wire client = rig.connect()) {
      assertRecordedAsARefusal(
          client.ask(query(Encoding.PROTOBUF, select(20_000))), "result_too_large");
    }
  }

  private void assertRecordedAsARefusal(Reply reply, String reason) throws Exception {
    String id = idOf(refusal(reply, REFUSED));
    assertThat(rig.metric("levee_verdicts_total", "\"refuse\"", reason)).isEqualTo(1);
    assertThat(rig.metric("levee_verdicts_total")).isEqualTo(1);
    assertThat(rig.metric("levee_query_seconds_count")).isZero();
    assertThat(rig.admin().get("/console/status").body()).contains(id);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeReplyIsChargedAtItsTruePrice(boolean slow) throws Exception {
    rig(1).withRows(2000).start("budget", "2GB", "admission.linger.time", "1h");
    ByteBuf read = query(select(40_000));
    long predictedBytes = rig.explain("?encoding=ttb", select(40_000)).get("bytes").asLong();
    try (var direct = new RiakConnection(rig.standInAddress())) {
      direct
          .put("flow", LongStream.range(2000, 40_000).mapToObj(i -> Rig.row("a", i)).toList())
          .requireSuccess();
    }
    rig.on(
        visit -> slow && visit.request().equals(read),
        visit -> {
          ByteBuf reply = visit.run().frame().duplicate();
          visit.levee().send(reply.readSlice(100_000));
          // Until then, the reply's reader holds up no other query.
          await(() -> rig.metric("levee_queries_running") == 0);
          visit.levee().send(reply);
        });
    try (Wire client = rig.connect()) {
      assertThat(client.ask(read).rows()).isEqualTo(40_000);
    }
    await(() -> rig.metric("levee_ledger_lingering_bytes") > 2 * predictedBytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DESCRIBE", "EXPLAIN"})
  void oneStuckLookUpHoldsUpNoQuery(String lookUp) throws Exception {
    rig(1).withRows(5).start();
    rig.tap(0).once(visit -> visit.mentions(lookUp), visit -> {});
    try (Wire first = rig.connect();
        Wire second = rig.connect()) {
      first.send(query(DATED));
      assertThat(second.ask(query(DATED)).rows()).isEqualTo(5);
      assertThat(first.receive().rows()).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"DESCRIBE", "EXPLAIN"})
  void lookUpsThatAreNeverAnsweredEndAtMaxWaitAndSpoilNoLaterOne(String lookUp) throws Exception {
    rig(1).withRows(5).start("max_wait", "1s");
    AtomicBoolean stuck = new AtomicBoolean(true);
    rig.on(visit -> stuck.get() && visit.mentions(lookUp), visit -> {});
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(query(DATED)), RiakError.SUBMIT)).contains("max_wait");
      stuck.set(false);
      assertThat(client.ask(query(DATED)).rows()).isEqualTo(5);
    }
  }

  @Test
  void aSliceThatLosesItsNodeIsQuarantinedWithItsQuery() throws Exception {
    rig(2)
        .withRows(30_000)
        .start("budget", "60MB", "oversized", "slice", "admission.small.max_size", "1MB");
    ByteBuf read = query(select(30_000).replace("*", "level"));
    rig.explain("?encoding=ttb", select(1000));
    Predicate<Tap.Visit> slice = QueryPathTest::isSlice;
    rig.on(slice, visit -> visit.levee().reset());
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(read), RiakError.SUBMIT)).contains("may have been the cause");
      assertThat(refusal(client.ask(read), REFUSED)).contains("Retry in 60 s");
      assertThat(rig.visits(slice)).hasSize(1);
    }
  }

  @Test
  void aBugInOneTickOfAdmissionStopsNoLaterOne() throws Exception {
    rig(1).withRows(5).start("admission.workers", "1", "admission.waiting_places", "0");
    rig.explain("", select(5));
    rig.plantBugIn("tick");
    rig.awaitBug();
    rig.on(visit -> visit.request().equals(query(select(4))), visit -> {});
    try (Wire holds = rig.connect();
        Wire waits = rig.connect()) {
      holds.send(query(select(4)));
      await(() -> rig.metric("levee_queries_running") == 1);
      waits.send(query(select(5)));
      await(() -> rig.metric("levee_queries_waiting") == 1);
      rig.skip(Duration.ofMinutes(1));
      assertThat(refusal(waits.receive(), REFUSED)).contains("workers are busy");
    }
  }

  @Test
  void aBugInOneSaveStopsNoLaterOne() throws Exception {
    rig(1).withRows(5).start("state_dir", folder.toString());
    rig.plantBugIn("saveIfRested");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(5))).rows()).isEqualTo(5);
    }
    rig.awaitBug();
    await(() -> Files.exists(folder.resolve("levee.state")));
  }

  @Test
  void aBugDuringARetryEndsTheConnectionAndFreesTheReservation() throws Exception {
    rig(2).withRows(5).start();
    ByteBuf read = query(select(5));
    rig.on(
        Tap.first(visit -> visit.request().equals(read)),
        visit -> {
          rig.plantBugIn("size");
          visit.levee().reset();
        });
    try (Wire client = rig.connect();
        Wire next = rig.connect()) {
      client.send(read);
      assertThat(client.endsHere()).isTrue();
      await(() -> rig.metric("levee_queries_running") == 0);
      assertThat(next.ask(read).rows()).isEqualTo(5);
    }
  }

  @Test
  void anotherClientBehindTheSameAddressWaitsItsTurnAndHasItsOwnId() throws Exception {
    rig(1).withRows(5).start("admission.workers", "1", "admission.waiting_places", "0");
    rig.explain("", select(5));
    ByteBuf read = query(select(5));
    ByteBuf harmful = query(select(1) + " LIMIT 5 OFFSET -1");
    CountDownLatch release = new CountDownLatch(1);
    rig.on(
        visit -> visit.request().equals(query(select(4))),
        visit -> {
          release.await();
          visit.pass();
        });
    try (Wire holds = rig.connect();
        Wire one = rig.connect();
        Wire other = rig.connect()) {
      assertThat(idOf(one.ask(harmful).error().message()))
          .isNotEqualTo(idOf(other.ask(harmful).error().message()));
      holds.send(query(select(4)));
      await(() -> rig.metric("levee_queries_running") == 1);
      one.send(read);
      await(() -> rig.metric("levee_queries_waiting") == 1);
      rig.skip(Duration.ofMinutes(1));
      refusal(one.receive(), REFUSED);
      other.send(read);
      await(() -> rig.metric("levee_queries_waiting") == 1);
      release.countDown();
      assertThat(other.receive().rows()).isEqualTo(5);
    }
  }
}
