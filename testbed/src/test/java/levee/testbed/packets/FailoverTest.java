package levee.testbed.packets;

import static levee.testbed.packets.Packets.bulky;
import static levee.testbed.packets.Packets.error;
import static levee.testbed.packets.Packets.frame;
import static levee.testbed.packets.Packets.ping;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import levee.protocol.pb.Riak;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that reset, fall silent or die, and what clients then see. */
class FailoverTest extends RigTest {
  private static final String CREATE =
      "CREATE TABLE made (time TIMESTAMP NOT NULL, v %s, PRIMARY KEY ((QUANTUM(time, 1, 'd')), time))";

  private static Predicate<Tap.Visit> is(ByteBuf request) {
    return visit -> visit.request().equals(request);
  }

  private static void runAndReset(Tap.Visit visit) throws IOException {
    visit.run();
    visit.levee().reset();
  }

  /** Where the connection breaks. */
  enum Break {
    RESET_BEFORE_THE_REPLY,
    CLOSE_BEFORE_THE_REPLY,
    HALF_CLOSE,
    RESET_INSIDE_THE_REPLY,
    GARBAGE
  }

  @ParameterizedTest
  @EnumSource
  void aReadIsTriedOnceMoreOnAnotherNode(Break where) throws Exception {
    rig(2).withRows(10).start();
    ByteBuf read = query(select(10));
    rig.on(
        Tap.first(is(read)),
        visit -> {
          switch (where) {
            case RESET_BEFORE_THE_REPLY -> visit.levee().reset();
            case CLOSE_BEFORE_THE_REPLY -> visit.levee().close();
            case HALF_CLOSE -> visit.levee().socket().shutdownOutput();
            case GARBAGE -> visit.levee().send(Unpooled.wrappedBuffer(new byte[64]));
            case RESET_INSIDE_THE_REPLY -> {
              visit.levee().send(visit.run().frame().slice(0, 50));
              visit.levee().reset();
            }
          }
        });
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(read)).isEqualTo(direct.ask(read));
      assertThat(rig.tap(0).visits(is(read))).hasSize(1);
      assertThat(rig.tap(1).visits(is(read))).hasSize(1);
      assertThat(rig.metric("levee_retries_total")).isEqualTo(1);
    }
  }

  @Test
  void aSecondBreakIsNotTriedAgain() throws Exception {
    rig(3).start();
    ByteBuf get = frame(MessageCode.GET);
    rig.on(is(get), visit -> visit.levee().reset());
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(get), RiakError.SUBMIT)).contains("outcome is unknown");
      assertThat(rig.visits(is(get))).hasSize(2);
      assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {MessageCode.PUT, 50, 82, MessageCode.MAP_REDUCE, 200})
  void whatCouldCountTwiceIsNeverResent(int code) throws Exception {
    rig(2).start();
    rig.on(visit -> visit.code() == code, visit -> visit.levee().reset());
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(frame(code)), RiakError.SUBMIT)).contains("outcome is unknown");
      assertThat(rig.visits(visit -> visit.code() == code)).hasSize(1);
    }
  }

  @Test
  void aCommandErrorIsRelayedOnceAndLeavesTheNodeHealthy() throws Exception {
    rig(2).withRows(1).start("upstream.ping_interval", "1h");
    ByteBuf read = query(select(1));
    ByteBuf overload = error(RiakError.SUBMIT, "overload", Encoding.TTB);
    rig.on(is(read), visit -> visit.levee().send(overload));
    try (Wire client = rig.connect()) {
      assertThat(client.ask(read).frame()).isEqualTo(overload);
      assertThat(rig.visits(is(read))).hasSize(1);
      assertThat(rig.visits(is(ping()))).as("no node was checked again").hasSize(2);
    }
  }

  @Test
  void aResentDeleteThatFindsNothingSucceedsAndAFirstOneDoesNot() throws Exception {
    rig(2).withRows(1).start();
    var key =
        Riak.TsDelReq.newBuilder()
            .setTable(ByteString.copyFromUtf8("flow"))
            .addKey(Riak.TsCell.newBuilder().setVarcharValue(ByteString.copyFromUtf8("a")))
            .addKey(Riak.TsCell.newBuilder().setTimestampValue(Rig.START_MS));
    ByteBuf delete = Frames.protobuf(FrameSocket.HEAP, MessageCode.TS_DELETE, key.build());
    rig.on(Tap.first(is(delete)), FailoverTest::runAndReset);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(delete).frame()).isEqualTo(frame(MessageCode.TS_DELETE_REPLY));
      assertThat(client.ask(delete).error().code()).isEqualTo(RiakError.NOT_FOUND);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aResentCreateSucceedsOnlyIfItFindsTheSameTable(Encoding encoding) throws Exception {
    rig(2).start();
    ByteBuf create = query(encoding, CREATE.formatted("DOUBLE"));
    ByteBuf different = query(encoding, CREATE.formatted("VARCHAR"));
    rig.on(Tap.first(is(create)), FailoverTest::runAndReset);
    rig.on(Tap.first(is(different)), FailoverTest::runAndReset);
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      Reply created = direct.ask(query(encoding, CREATE.replace("made", "t").formatted("DOUBLE")));

      assertThat(client.ask(create)).isEqualTo(created);
      assertThat(client.ask(different).error().code()).isEqualTo(RiakError.CREATE_FAILED);
      assertThat(client.ask(create).error().code()).isEqualTo(RiakError.CREATE_FAILED);
    }
  }

  @Test
  void aHeavyQueryThatLosesItsNodeIsNotLetAtTheOthers() throws Exception {
    rig(2).withRows(20_000).start("budget", "2GB");
    long priceBefore = rig.explain("?encoding=ttb", select(19_000)).get("bytes").asLong();
    ByteBuf heavy = query(select(20_000));
    rig.on(is(heavy), visit -> visit.levee().reset());
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(heavy), RiakError.SUBMIT)).contains("may have been the cause");
      assertThat(refusal(client.ask(heavy), RiakError.RESULT_TOO_BIG)).contains("Retry in 60 s");

      assertThat(rig.visits(is(heavy))).hasSize(1);
      assertThat(rig.explain("?encoding=ttb", select(19_000)).get("bytes").asLong())
          .isGreaterThan(priceBefore * 3 / 2);
      assertThat(client.ask(query(select(10))).rows()).isEqualTo(10);
    }
  }

  @Test
  void aBreakInsideALargeReplyClosesTheClientsConnection() throws Exception {
    rig(2).start();
    ByteBuf get = frame(MessageCode.GET);
    rig.on(
        is(get),
        visit -> {
          visit.levee().send(bulky(MessageCode.GET_REPLY, 200_000).slice(0, 100_000));
          visit.levee().close();
        });
    try (Wire client = rig.connect()) {
      client.send(get);

      assertThat(client.endsHere()).isTrue();
      assertThat(rig.visits(is(get))).hasSize(1);
    }
  }

  @Test
  void aStreamThatBreaksBetweenFramesEndsWithAnError() throws Exception {
    rig(2).start();
    ByteBuf keys = frame(MessageCode.LIST_KEYS_REPLY, 0x0a, 1, 'k');
    rig.on(
        visit -> visit.code() == MessageCode.LIST_KEYS,
        visit -> {
          visit.levee().send(keys);
          visit.levee().close();
        });
    try (Wire client = rig.connect()) {
      assertThat(client.ask(frame(MessageCode.LIST_KEYS)).frame()).isEqualTo(keys);
      assertThat(refusal(client.receive(), RiakError.SUBMIT)).contains("incomplete");
      assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @Test
  void aResetAfterTheReplyGoesUnnoticedAndTheClientIdIsRestored() throws Exception {
    rig(1).start();
    ByteBuf setId = frame(5, 0x0a, 4, 1, 2, 3, 4);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(setId).code()).isEqualTo(6);
      rig.visits(is(setId)).get(0).levee().reset();

      assertThat(client.ask(frame(3)).frame()).isEqualTo(frame(4, 0x0a, 4, 1, 2, 3, 4));
    }
  }

  @Test
  void aBlackHoleIsFoundByPingsAndItsRequestIsNotResent() throws Exception {
    rig(2).start("upstream.ping_interval", "50ms", "upstream.ping_timeout", "1s");
    ByteBuf get = frame(MessageCode.GET);
    try (Wire client = rig.connect()) {
      client.ask(frame(MessageCode.SERVER_INFO));
      Tap home = rig.tap(rig.tap(0).visits(is(frame(MessageCode.SERVER_INFO))).isEmpty() ? 1 : 0);
      home.on(visit -> true, visit -> {});

      assertThat(refusal(client.ask(get), RiakError.SUBMIT))
          .contains("stopped answering", "unknown");
      assertThat(rig.visits(is(get))).hasSize(1);
      assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @Test
  void aSlowNodeThatAnswersItsPingsIsWaitedFor() throws Exception {
    rig(1).start("upstream.ping_interval", "20ms", "upstream.ping_timeout", "1s");
    ByteBuf get = frame(MessageCode.GET);
    rig.on(
        is(get),
        visit -> {
          int pings = rig.visits(is(ping())).size();
          await(() -> rig.visits(is(ping())).size() > pings + 75);
          visit.levee().send(frame(MessageCode.GET_REPLY));
        });
    try (Wire client = rig.connect()) {
      assertThat(client.ask(get).code()).isEqualTo(MessageCode.GET_REPLY);
    }
  }

  @Test
  void inAnOutageTheClientGetsErrorsAndKeepsItsConnection() throws Exception {
    rig(1).withRows(5).start("upstream.outage_wait", "50ms", "max_wait", "50ms");
    try (Wire client = rig.connect()) {
      await(() -> client.ask(query(select(5))).rows() == 5);
      rig.tap(0).kill();
      rig.awaitState(rig.tap(0), "down");

      assertThat(refusal(client.ask(frame(MessageCode.PUT)), RiakError.SUBMIT))
          .contains("not sent");
      assertThat(refusal(client.ask(query(select(5))), RiakError.SUBMIT)).contains("no node");
      assertThat(rig.admin().get("/ready").body()).contains("not reached");
      rig.tap(0).revive();
      rig.awaitState(rig.tap(0), "healthy");
      assertThat(client.ask(query(select(5))).rows()).isEqualTo(5);
    }
  }

  @Test
  void aRequestWaitsOutAShortOutage() throws Exception {
    rig(1).start("upstream.outage_wait", "60s");
    rig.tap(0).kill();
    rig.awaitState(rig.tap(0), "down");
    try (Wire client = rig.connect()) {
      client.send(ping());
      await(() -> rig.metric("levee_requests_total") == 1);
      rig.tap(0).revive();

      assertThat(client.receive().code()).isEqualTo(MessageCode.PONG);
    }
  }

  @Test
  void withOneOfThreeNodesKilledUnderLoadNothingIsLostOrCountedTwice() throws Exception {
    rig(3).withRows(10).start();
    int clients = 9;
    int rounds = 60;
    AtomicLong done = new AtomicLong();
    AtomicLong counted = new AtomicLong();
    rig.on(visit -> visit.code() == 50, visit -> visit.levee().send(frame(51)));
    var threads = Executors.newFixedThreadPool(clients);
    List<Future<Void>> results = new ArrayList<>();
    for (int id = 0; id < clients; id++) {
      int me = id;
      results.add(
          threads.submit(
              () -> {
                try (var client = new RiakConnection(rig.levee().address().resolve())) {
                  for (int round = 0; round < rounds; round++) {
                    assertThat(client.query(Encoding.TTB, select(10)).rows()).isEqualTo(10);
                    client
                        .put("flow", List.of(Rig.row("b", (long) me * rounds + round)))
                        .requireSuccess();
                    counted.addAndGet(client.exchange(frame(50, me, round)).code() == 51 ? 1 : 0);
                    if (done.incrementAndGet() == clients * rounds / 3) {
                      rig.tap(1).kill();
                    }
                  }
                }
                return null;
              }));
    }
    threads.shutdown();
    for (var result : results) {
      result.get();
    }

    try (Wire direct = rig.connectDirectly()) {
      assertThat(direct.ask(query(select(1000).replace("'a'", "'b'"))).rows())
          .isEqualTo((long) clients * rounds);
    }
    assertThat(rig.visits(visit -> visit.code() == 50))
        .extracting(Tap.Visit::request)
        .doesNotHaveDuplicates()
        .hasSizeGreaterThanOrEqualTo(counted.intValue());
    assertThat(counted.get()).isGreaterThanOrEqualTo(clients * (rounds - 1L));
  }
}
