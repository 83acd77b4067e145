package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays both sides of each conversation recorded on a real node, with Levee between them. The
 * client must get the recorded bytes, or Levee's own error for a request that Riak failed on too.
 * Those with security are replayed by {@link SecurityTest}.
 */
@ExtendWith(Leaks.class)
class ReplayTest {
  private static final int BUCKET_COVERAGE_REPLY = 71;

  /** Its stream never ends, because Riak cuts it off when the next request arrives. */
  private static final String CUT_STREAM = "raw-request-during-stream";

  private record Script(List<Recording.Step> round, Random cuts) {}

  private static final AtomicReference<Script> script =
      new AtomicReference<>(new Script(List.of(), null));
  private static Rig rig;

  @BeforeAll
  static void start() throws IOException {
    rig = new Rig(1);
    for (String table : List.of("erl_pb", "erl_ttb", "java_ts", "node_ts")) {
      rig.create(recordedTable(table));
    }
    rig.create(
        "CREATE TABLE dense (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, v DOUBLE,"
            + " PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))");
    rig.create(
        "CREATE TABLE busy (k VARCHAR NOT NULL, time TIMESTAMP NOT NULL, v DOUBLE,"
            + " PRIMARY KEY ((k, QUANTUM(time, 1, 'd')), k, time))");
    // Its long range is asked in slices, to which the recorded node would have said the same.
    rig.on(
        visit -> visit.mentions("dense") && visit.mentions("SELECT") && !visit.mentions("COUNT"),
        visit ->
            visit
                .levee()
                .send(
                    Packets.error(
                        RiakError.RESULT_TOO_BIG,
                        "Projected result of a SELECT query is too big",
                        Encoding.TTB)));
    rig.on(visit -> recorded(visit) != null, ReplayTest::answerAsRecorded);
    rig.start(Rig.relaying("admission.max_hold", "0s", "upstream.ping_interval", "1h"));
  }

  /** The table that each recorded client made for itself. */
  static String recordedTable(String name) {
    return "CREATE TABLE "
        + name
        + " (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE, samples SINT64,"
        + " ok BOOLEAN, note VARCHAR, raw BLOB,"
        + " PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))";
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static Recording.Step recorded(Tap.Visit visit) {
    return script.get().round().stream()
        .filter(step -> step.request.equals(visit.request()))
        .findFirst()
        .orElse(null);
  }

  private static void answerAsRecorded(Tap.Visit visit) throws IOException {
    Recording.Step step = recorded(visit);
    if (isWrite(visit)) {
      // Levee answers LIMIT and ORDER BY itself, from the rows that the stand-in holds.
      var unused = visit.run();
    }
    send(visit.levee(), step.replies, script.get().cuts());
    if (step.closes) {
      visit.levee().close();
    }
  }

  private static boolean isWrite(Tap.Visit visit) {
    return visit.code() == MessageCode.TS_PUT
        || visit.code() == MessageCode.TS_DELETE
        || Stream.of("tsputreq", "tsdelreq", "INSERT", "DELETE").anyMatch(visit::mentions);
  }

  static void send(Wire wire, List<ByteBuf> frames, Random cuts) throws IOException {
    ByteBuf bytes = Unpooled.copiedBuffer(frames.toArray(ByteBuf[]::new));
    if (cuts == null) {
      wire.send(bytes);
    } else {
      wire.sendCut(bytes, cuts);
    }
  }

  static Stream<Arguments> conversations() throws IOException {
    return Recording.names().stream()
        .filter(name -> !name.startsWith("security-") && !name.equals(CUT_STREAM))
        .flatMap(name -> Stream.of(0, 1, 2).map(seed -> Arguments.of(name, seed)));
  }

  @ParameterizedTest(name = "{0}, cut by seed {1} (0 is whole)")
  @MethodSource("conversations")
  void theClientGetsWhatRiakSent(String name, int seed) throws IOException {
    Random cuts = seed == 0 ? null : new Random(seed);
    try (Wire client = rig.connect()) {
      for (List<Recording.Step> round : Recording.load(name).rounds()) {
        script.set(new Script(round, cuts));
        send(client, round.stream().map(step -> step.request).toList(), cuts);
        for (Recording.Step step : round) {
          if (step.replies.isEmpty()) {
            assertThat(client.endsHere()).isTrue();
            return;
          }
          expect(step, client);
        }
      }
      script.set(new Script(List.of(), null));
      // Even where Riak dropped its connection, the client's lives on.
      assertThat(client.ask(Packets.ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  private static void expect(Recording.Step step, Wire client) throws IOException {
    for (ByteBuf recorded : step.replies) {
      Reply reply = client.receive();
      if (reply.refused()) {
        assertThat(RiakError.read(recorded)).as(reply.error().message()).isNotNull();
        assertThat(rig.visits(visit -> visit.request().equals(step.request))).isEmpty();
      } else {
        assertThat(ByteBufUtil.hexDump(reply.frame()))
            .isEqualTo(ByteBufUtil.hexDump(seen(recorded)));
      }
    }
  }

  private static ByteBuf seen(ByteBuf recorded) {
    int code = Frames.code(recorded);
    return code == MessageCode.TS_COVERAGE_REPLY || code == BUCKET_COVERAGE_REPLY
        ? Coverage.redirect(FrameSocket.HEAP, recorded, "127.0.0.1", rig.levee().address().port())
        : recorded;
  }

  @Test
  void aRequestThatRiakWouldCutAStreamForWaitsItsTurn() throws IOException {
    List<Recording.Step> steps = Recording.load(CUT_STREAM).steps();
    ByteBuf firstKeys = steps.get(0).replies.get(0);
    ByteBuf done = Packets.frame(MessageCode.TS_LIST_KEYS_REPLY, 0x10, 1);
    AtomicReference<Wire> node = new AtomicReference<>();
    rig.tap(0)
        .once(
            visit -> visit.request().equals(steps.get(0).request),
            visit -> {
              node.set(visit.levee());
              visit.levee().send(firstKeys);
            });
    try (Wire client = rig.connect()) {
      assertThat(client.ask(steps.get(0).request).frame()).isEqualTo(firstKeys);
      client.send(steps.get(1).request);
      node.get().send(done);

      assertThat(client.receive().frame()).isEqualTo(done);
      assertThat(client.receive().code()).isEqualTo(MessageCode.PONG);
    }
  }
}
