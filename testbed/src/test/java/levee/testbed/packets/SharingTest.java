package levee.testbed.packets;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Puts;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Identical queries that wait together run once. They wait behind one that has the only worker. */
class SharingTest extends RigTest {
  private static final String SQL = select(9000).replace("*", "time, level");

  private final List<Wire> clients = new ArrayList<>();
  private final CountDownLatch workerFreed = new CountDownLatch(1);

  @AfterEach
  void hangUp() {
    clients.forEach(Wire::close);
  }

  /** Of a query for the column {@code level}, which no probe or count names. */
  private static boolean isForRows(Tap.Visit visit) {
    return visit.mentions("level");
  }

  /** A test that needs its query sent whole gives a budget for the bound of any probe. */
  private void start(String... more) throws IOException {
    Stream<String> oneWorker =
        Stream.of("admission.workers", "1", "admission.waiting_places", "0", "max_wait", "1m");
    rig.start(
        Stream.of(oneWorker, Stream.of("threads", "3"), Stream.of(more))
            .flatMap(settings -> settings)
            .toArray(String[]::new));
  }

  private void occupyTheWorker() throws Exception {
    CountDownLatch occupied = new CountDownLatch(1);
    rig.on(
        Tap.first(visit -> visit.mentions("SELECT") && !visit.mentions("COUNT")),
        visit -> {
          occupied.countDown();
          workerFreed.await();
          visit.pass();
        });
    send(query(select(4)));
    await(() -> occupied.getCount() == 0);
  }

  private Wire send(ByteBuf... frames) throws IOException {
    Wire client = rig.connect();
    clients.add(client);
    client.send(frames);
    return client;
  }

  /** Returns once the query waits, for a worker or for another query. */
  private Wire enqueue(ByteBuf... frames) throws Exception {
    double before = waiting();
    Wire client = send(frames);
    await(() -> waiting() == before + 1);
    return client;
  }

  private double waiting() throws Exception {
    return rig.metric("levee_queries_waiting") + rig.metric("levee_joined_queries");
  }

  private Reply riaks(Encoding encoding, String sql) throws IOException {
    try (Wire direct = rig.connectDirectly()) {
      return direct.ask(query(encoding, sql));
    }
  }

  @Test
  void eachGetsRiaksBytesInItsOwnEncodingAndNothingIsKept() throws Exception {
    rig(1).withRows(9000);
    start("budget", "100GB");
    rig.explain("", SQL);
    occupyTheWorker();
    List<String> statements =
        List.of(
            SQL,
            select(3).replace("*", "level"),
            SQL.replace("'a'", "'none'"),
            SQL.replace("time, level", "MAX(level), COUNT(*)"),
            SQL.replace("time, level", "level / 0"),
            select(200).replace("*", "level") + " ORDER BY level DESC LIMIT 7");
    List<Encoding> encodings = List.of(PROTOBUF, TTB, PROTOBUF);
    List<Wire> asking = new ArrayList<>();
    for (String sql : statements) {
      for (Encoding encoding : encodings) {
        asking.add(enqueue(query(encoding, sql)));
      }
    }
    workerFreed.countDown();

    for (String sql : statements) {
      for (Encoding encoding : encodings) {
        assertThat(asking.remove(0).receive()).as(sql).isEqualTo(riaks(encoding, sql));
      }
    }
    assertThat(rig.metric("levee_executions_saved_total")).isEqualTo(2 * statements.size());
    assertThat(rig.visits(visit -> visit.mentions(statements.get(1)))).hasSize(1);
    assertThat(send(query(statements.get(1))).receive().rows()).isEqualTo(3);
    assertThat(rig.visits(visit -> visit.mentions(statements.get(1)))).hasSize(2);
    await(() -> rig.metric("levee_spool_bytes") == 0 && waiting() == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ORDER BY level"})
  void thoseWhoArriveOnceRowsWereAskedForSeeALaterWriteTogether(String slicedIfOrdered)
      throws Exception {
    rig(1).withRows(200);
    start();
    String sql = select(200).replace("*", "level") + slicedIfOrdered;
    rig.explain("", sql);
    CountDownLatch read = new CountDownLatch(1);
    rig.on(
        Tap.first(visit -> visit.mentions("SELECT") && !visit.isProbe()),
        visit -> {
          Reply early = visit.run();
          read.countDown();
          workerFreed.await();
          visit.levee().send(early.frame());
        });
    Wire first = send(query(sql));
    await(() -> read.getCount() == 0);
    send(Puts.ttb("flow", Rig.rows("a", 1, 1, 1))).receive().requireSuccess();
    Wire second = enqueue(query(sql));
    Wire third = enqueue(query(sql));
    workerFreed.countDown();

    assertThat(first.receive().rows()).isEqualTo(200);
    assertThat(second.receive().rows()).isEqualTo(201);
    assertThat(third.receive().rows()).isEqualTo(201);
    assertThat(rig.metric("levee_executions_saved_total")).isEqualTo(1);
  }

  @Test
  void theOthersGoOnIfTheFirstLeaves() throws Exception {
    rig(1).withRows(9000);
    start();
    occupyTheWorker();
    Wire first = enqueue(query(SQL));
    Wire second = enqueue(query(PROTOBUF, SQL));
    double connected = rig.metric("levee_client_connections");
    first.reset();
    await(() -> rig.metric("levee_client_connections") < connected);
    workerFreed.countDown();

    assertThat(second.receive()).isEqualTo(riaks(PROTOBUF, SQL));
  }

  @Test
  void nothingIsSentOnceAllHaveLeft() throws Exception {
    rig(1).withRows(10);
    start();
    occupyTheWorker();
    for (Wire client : List.of(enqueue(query(SQL)), enqueue(query(SQL)))) {
      client.reset();
    }
    await(() -> waiting() == 0);
    workerFreed.countDown();

    assertThat(send(query(select(5))).receive().rows()).isEqualTo(5);
    assertThat(rig.visits(SharingTest::isForRows)).isEmpty();
  }

  @Test
  void aLaterQueryOutlastsTheWaitOfTheFirst() throws Exception {
    rig(1).withRows(10);
    start("max_wait", "100s");
    rig.explain("", SQL);
    occupyTheWorker();
    Wire first = enqueue(query(SQL));
    rig.skip(Duration.ofSeconds(80));
    Wire second = enqueue(query(SQL));
    rig.skip(Duration.ofSeconds(80));
    assertThat(refusal(first.receive(), RiakError.RESULT_TOO_BIG)).contains("workers are busy");
    workerFreed.countDown();

    assertThat(second.receive().rows()).isEqualTo(10);
  }

  @Test
  void aRefusalReachesAllOfThem() throws Exception {
    rig(1).withRows(9000);
    start("budget", "10MB");
    occupyTheWorker();
    String sql = select(9000);
    List<Wire> asking = List.of(enqueue(query(sql)), enqueue(query(PROTOBUF, sql)));
    workerFreed.countDown();

    for (Wire client : asking) {
      refusal(client.receive(), RiakError.RESULT_TOO_BIG);
      assertThat(client.ask(query(select(2))).rows()).isEqualTo(2);
    }
  }

  @Test
  void aResultThatTheSpoolCannotHoldIsRelayedToEach() throws Exception {
    rig(1).withRows(2000);
    start("spool.quota", "10kB", "budget", "100GB");
    rig.explain("", SQL);
    occupyTheWorker();
    List<Wire> asking = List.of(enqueue(query(SQL)), enqueue(query(SQL)));
    workerFreed.countDown();

    for (Wire client : asking) {
      assertThat(client.receive()).isEqualTo(riaks(TTB, SQL));
    }
  }

  @Test
  void clientsThatDoNotReadDelayNobodyAndTakeOneCopyOfTheResult() throws Exception {
    rig(1)
        .withRows(4)
        .create(
            "CREATE TABLE notes (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, note VARCHAR,"
                + " PRIMARY KEY ((s, QUANTUM(time, 1, 'd')), s, time))");
    Value note = Value.text("x".repeat(20_000));
    rig.load(
        "notes",
        LongStream.range(1, 800)
            .mapToObj(time -> List.of(Value.text("a"), new Value.Int(time), note))
            .toList());
    start("budget", "4GB");
    occupyTheWorker();
    String sql = "SELECT * FROM notes WHERE s = 'a' AND time > 0 AND time < 800";
    List<Wire> slow = List.of(enqueue(query(sql)), enqueue(query(sql)));
    Wire fast = enqueue(query(sql));
    workerFreed.countDown();

    Reply whole = riaks(TTB, sql);
    assertThat(fast.receive()).isEqualTo(whole);
    assertThat(rig.metric("levee_spool_bytes")).isBetween(1.0, 1.0 * whole.frame().readableBytes());
    for (Wire client : slow) {
      assertThat(client.receive()).isEqualTo(whole);
    }
    await(() -> rig.metric("levee_spool_bytes") == 0);
  }

  @Test
  void anExecutionServesAtMost256() throws Exception {
    rig(1).withRows(10);
    start("budget", "100GB");
    rig.explain("", SQL);
    occupyTheWorker();
    List<Wire> asking = new ArrayList<>();
    while (asking.size() < 257) {
      asking.add(send(query(SQL)));
    }
    await(() -> waiting() == 257);
    workerFreed.countDown();

    for (Wire client : asking) {
      assertThat(client.receive().rows()).isEqualTo(10);
    }
    assertThat(rig.visits(visit -> visit.mentions(SQL))).hasSize(2);
  }

  @Test
  void nobodyEscapesARuleByJoiningAClientWhomItDoesNotCover(@TempDir Path folder) throws Exception {
    Path rules = folder.resolve("levee.yaml");
    Files.writeString(rules, "rules:\n- {client: 10.0.0.2, max_rows: 5}\n");
    rig(1).withRows(10).withFile(rules);
    start("proxy_protocol_from", "127.0.0.1");
    rig.on(
        visit -> visit.mentions("flow") && visit.mentions("time"),
        visit -> {
          workerFreed.await();
          visit.pass();
        });
    Wire free = send(Packets.proxyHeader("10.0.0.1", "10.0.0.9", 8087), query(SQL));
    await(() -> rig.metric("levee_queries_running") == 1);
    Wire capped = enqueue(Packets.proxyHeader("10.0.0.2", "10.0.0.9", 8087), query(SQL));
    workerFreed.countDown();

    assertThat(free.receive().rows()).isEqualTo(10);
    refusal(capped.receive(), RiakError.RESULT_TOO_BIG);
  }
}
