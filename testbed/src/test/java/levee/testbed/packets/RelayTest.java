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
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Order, streaming and the life of upstream connections. */
class RelayTest extends RigTest {
  private static final int GET = MessageCode.GET;

  @Test
  void aRefusalWaitsItsTurnAmongPipelinedReplies() throws Exception {
    rig(1).withRows(50_000).start("budget", "100MB");
    try (Wire client = rig.connect()) {
      client.send(
          query(select(3)), query(select(50_000)), ping(), query(Encoding.PROTOBUF, select(5)));

      assertThat(client.receive().rows()).isEqualTo(3);
      refusal(client.receive(), RiakError.RESULT_TOO_BIG);
      assertThat(client.receive().code()).isEqualTo(MessageCode.PONG);
      assertThat(client.receive().rows()).isEqualTo(5);
    }
  }

  @Test
  void farMoreRequestsThanAreReadAheadAreAllAnsweredInOrder() throws Exception {
    rig(1).start("limits.pipelined", "4");
    rig.on(visit -> visit.code() == 200, visit -> visit.levee().send(visit.request()));
    ByteBuf[] requests = new ByteBuf[1000];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = frame(200, i >> 8, i);
    }
    try (Wire client = rig.connect()) {
      client.sendCut(Unpooled.copiedBuffer(requests), new Random(1));
      for (ByteBuf request : requests) {
        assertThat(client.receive().frame()).isEqualTo(request);
      }
    }
  }

  @Test
  void aClientThatSendsNothingOpensNoConnectionToANode() throws Exception {
    rig(1).start();
    try (Wire idle = rig.connect();
        Wire busy = rig.connect()) {
      busy.ask(ping());

      assertThat(idle.socket().isConnected()).isTrue();
      assertThat(rig.tap(0).connections()).as("the pinger's and one client's").isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void afterError1013TheNextQueryGoesOverANewConnection(Encoding encoding) throws Exception {
    rig(1).withRows(100).start(Rig.relaying());
    ByteBuf slow = query(encoding, select(10));
    ByteBuf next = query(encoding, select(20));
    ByteBuf gaveUp = error(RiakError.TIMEOUT, "no response from backend", encoding);
    rig.on(visit -> visit.request().equals(slow), visit -> visit.levee().send(gaveUp));
    try (Wire client = rig.connect()) {
      client.send(slow, next);

      assertThat(client.receive().frame()).isEqualTo(gaveUp);
      assertThat(client.receive().rows()).isEqualTo(20);
      assertThat(connectionOf(next)).isNotSameAs(connectionOf(slow));
      await(connectionOf(slow)::ended);
    }
  }

  @ParameterizedTest
  @CsvSource({"PROTOBUF, off, 5000", "PROTOBUF, on, 12000", "TTB, on, 12000"})
  void aHeavyReplyRetiresItsConnectionAndALightOneDoesNot(
      Encoding encoding, String transcode, int rows) throws Exception {
    rig(1).withRows(rows).start("transcode", transcode, "budget", "100GB");
    ByteBuf light = query(encoding, select(10));
    try (Wire client = rig.connect()) {
      client.ask(light);
      assertThat(client.ask(query(encoding, select(rows))).rows()).isEqualTo(rows);

      Tap.Connection used = rig.visits(visit -> visit.mentions(select(rows))).get(0).connection();
      assertThat(used)
          .isSameAs(rig.visits(visit -> visit.mentions(select(10))).get(0).connection());
      await(used::ended);
      assertThat(client.ask(light).rows()).isEqualTo(10);
    }
  }

  @Test
  void aClientThatDoesNotReadHoldsTheNodeBackAndThenGetsEveryByte() throws Exception {
    rig(1).start();
    int pieces = 256;
    byte[] piece = new byte[1 << 20];
    new Random(1).nextBytes(piece);
    AtomicLong sentPieces = new AtomicLong();
    rig.on(
        visit -> visit.request().equals(frame(GET)),
        visit -> {
          visit.levee().send(bulky(MessageCode.GET_REPLY, 0).setInt(0, 1 + pieces * piece.length));
          while (sentPieces.get() < pieces) {
            visit.levee().socket().getOutputStream().write(piece);
            sentPieces.incrementAndGet();
          }
        });
    try (Wire client = rig.connect();
        Wire other = rig.connect()) {
      client.send(frame(GET));
      InputStream in = client.socket().getInputStream();
      in.readNBytes(Frames.HEADER_BYTES);
      for (int read = 0; read < pieces; read++) {
        assertThat(other.ask(ping()).code()).isEqualTo(MessageCode.PONG);
        // All that may lie between the two ends is what four socket buffers hold.
        assertThat(sentPieces.get() - read).isLessThan(64);
        assertThat(Arrays.equals(in.readNBytes(piece.length), piece)).isTrue();
      }
    }
  }

  @Test
  void writesSentJustBeforeHangingUpAreStillMade() throws Exception {
    rig(1).withRows(1).start();
    ByteBuf[] inserts = new ByteBuf[20];
    for (int i = 0; i < inserts.length; i++) {
      inserts[i] = query("INSERT INTO flow VALUES ('b', %d, 1.5)".formatted(i + 1));
    }
    try (Wire client = rig.connect()) {
      client.send(inserts);
    }
    try (Wire direct = rig.connectDirectly()) {
      String all = "SELECT * FROM flow WHERE station = 'b' AND time > 0 AND time < 99";
      await(() -> direct.ask(query(all)).rows() == inserts.length);
    }
  }

  @Test
  void aClientThatClosesItsSideStillGetsItsReplies() throws Exception {
    rig(1).withRows(10).start();
    try (Wire client = rig.connect()) {
      client.send(ping(), query(select(10)));
      client.socket().shutdownOutput();

      assertThat(client.receive().code()).isEqualTo(MessageCode.PONG);
      assertThat(client.receive().rows()).isEqualTo(10);
      assertThat(client.endsHere()).isTrue();
    }
  }

  @Test
  void scansBeyondTheirCapWaitAndADeniedKindIsRefused() throws Exception {
    rig(1).start("scans.list_keys", "1", "scans.map_reduce", "0");
    ByteBuf done = frame(MessageCode.LIST_KEYS_REPLY, 0x10, 1);
    Predicate<Tap.Visit> listing = visit -> visit.code() == MessageCode.LIST_KEYS;
    rig.on(listing, visit -> {});
    try (Wire first = rig.connect();
        Wire second = rig.connect();
        Wire third = rig.connect()) {
      first.send(frame(MessageCode.LIST_KEYS));
      await(() -> rig.visits(listing).size() == 1);
      second.send(frame(MessageCode.LIST_KEYS));
      await(() -> rig.metric("levee_requests_total", "other") == 2);
      assertThat(refusal(third.ask(frame(MessageCode.MAP_REDUCE)), RiakError.SUBMIT))
          .contains("scans.map_reduce");
      assertThat(rig.visits(listing)).hasSize(1);

      rig.visits(listing).get(0).levee().send(done);
      await(() -> rig.visits(listing).size() == 2);
      rig.visits(listing).get(1).levee().send(done);
      assertThat(List.of(first.receive().frame(), second.receive().frame())).containsOnly(done);
    }
  }

  @Test
  void aScanThatWaitsInVainIsRefused() throws Exception {
    rig(1).start("scans.fold", "1", "max_wait", "10ms");
    Predicate<Tap.Visit> folding = visit -> visit.code() == MessageCode.BUCKET_FOLD;
    rig.on(folding, visit -> {});
    try (Wire first = rig.connect();
        Wire second = rig.connect()) {
      first.send(frame(MessageCode.BUCKET_FOLD));
      await(() -> rig.visits(folding).size() == 1);

      assertThat(refusal(second.ask(frame(MessageCode.BUCKET_FOLD)), RiakError.SUBMIT))
          .contains("cap of 1", "Retry");
    }
  }

  @Test
  void stoppingTurnsUnreadyAndFinishesTheRequestUnderWay() throws Exception {
    rig(1).start("stop_wait", "60s");
    rig.on(visit -> visit.request().equals(frame(GET)), visit -> {});
    try (Wire busy = rig.connect();
        Wire idle = rig.connect()) {
      idle.ask(ping());
      busy.send(frame(GET));
      await(() -> !rig.visits(visit -> visit.request().equals(frame(GET))).isEmpty());
      assertThat(rig.admin().get("/ready").statusCode()).isEqualTo(200);

      var stopped = CompletableFuture.runAsync(rig.levee()::close);
      assertThat(idle.endsHere()).isTrue();
      assertThat(rig.admin().get("/ready").statusCode()).isEqualTo(503);
      assertThatThrownBy(rig::connect).isInstanceOf(IOException.class);
      rig.visits(visit -> visit.request().equals(frame(GET)))
          .get(0)
          .levee()
          .send(frame(MessageCode.GET_REPLY));

      assertThat(busy.receive().code()).isEqualTo(MessageCode.GET_REPLY);
      assertThat(busy.endsHere()).isTrue();
      stopped.get();
    }
  }

  @Test
  void stoppingCarriesOutTheRequestsOfAClientThatHasLeft() throws Exception {
    rig(1).start("stop_wait", "60s");
    rig.on(visit -> visit.request().equals(frame(GET)), visit -> {});
    try (Wire client = rig.connect()) {
      client.send(frame(GET), frame(MessageCode.SERVER_INFO));
      await(() -> !rig.visits(visit -> visit.request().equals(frame(GET))).isEmpty());
      client.reset();
    }

    int leveesOwn = rig.visits(visit -> visit.code() == MessageCode.SERVER_INFO).size();
    var stopped = CompletableFuture.runAsync(rig.levee()::close);
    await(() -> rig.admin().get("/ready").statusCode() == 503);
    rig.visits(visit -> visit.request().equals(frame(GET)))
        .get(0)
        .levee()
        .send(frame(MessageCode.GET_REPLY));
    stopped.get();

    assertThat(rig.visits(visit -> visit.code() == MessageCode.SERVER_INFO)).hasSize(leveesOwn + 1);
  }

  private Tap.Connection connectionOf(ByteBuf request) {
    return rig.visits(visit -> visit.request().equals(request)).get(0).connection();
  }
}
