package levee.testbed.packets;

import static levee.testbed.packets.Packets.bulky;
import static levee.testbed.packets.Packets.frame;
import static levee.testbed.packets.Packets.ping;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that send too much, too slowly or something else, beside one that behaves. */
class LimitsTest extends RigTest {
  private static ByteBuf text(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.ISO_8859_1));
  }

  private void assertOthersAreServed() throws IOException {
    try (Wire other = rig.connect()) {
      assertThat(other.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\177\377\377\377Z", "\377\377\377\377Z", "GET / HTTP/1.1\r\n\r\n"})
  void anImpossibleLengthGetsAnErrorAfterTheRepliesBeforeIt(String bytes) throws Exception {
    rig(1).start();
    try (Wire client = rig.connect()) {
      client.send(ping(), text(bytes));

      assertThat(client.receive().code()).isEqualTo(MessageCode.PONG);
      assertThat(refusal(client.receive(), RiakError.SUBMIT)).contains("limits.frame_size");
      assertThat(client.endsHere()).isTrue();
    }
    assertOthersAreServed();
  }

  @Test
  void theErrorReachesAClientThatSendsAllOfAnOversizedFrameFirst() throws Exception {
    rig(1).start("limits.frame_size", "1MB");
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(bulky(MessageCode.PUT, 8_000_000)), RiakError.SUBMIT))
          .contains("8.0 MB", "1.0 MB");
    }
  }

  @Test
  void aFrameOfExactlyTheLimitPassesWhole() throws Exception {
    rig(1).start("limits.frame_size", "3000005");
    rig.on(visit -> visit.code() == 200, visit -> visit.levee().send(visit.request()));
    ByteBuf request = bulky(200, 3_000_000);
    new Random(1).nextBytes(request.array());
    request.setInt(0, 3_000_001).setByte(4, 200);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(request).frame().equals(request)).isTrue();
      await(() -> rig.metric("levee_buffered_request_bytes") == 0);
    }
  }

  @Test
  void anUnfinishedFrameIsGivenUpButAnIdleClientIsNot() throws Exception {
    rig(1).start("limits.frame_time", "200ms");
    try (Wire idle = rig.connect();
        Wire slow = rig.connect()) {
      idle.ask(ping());
      slow.send(bulky(MessageCode.PUT, 100).slice(0, 7));

      assertThat(refusal(slow.receive(), RiakError.SUBMIT)).contains("limits.frame_time");
      assertThat(slow.endsHere()).isTrue();
      assertThat(idle.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @Test
  void announcingALargeFrameTakesNoMemory() throws Exception {
    rig(1).start();
    try (Wire client = rig.connect()) {
      client.send(ping(), bulky(MessageCode.PUT, 100).setInt(0, 60_000_000));
      client.receive();

      assertThat(rig.metric("levee_buffered_request_bytes")).isZero();
    }
  }

  @Test
  void whenLargeRequestsFillTheBudgetAnotherIsSkippedAndSmallOnesGoOn() throws Exception {
    rig(1).start("limits.buffered_size", "1MB");
    rig.on(visit -> visit.code() == 200, visit -> visit.levee().send(frame(201)));
    ByteBuf large = bulky(200, 900_000);
    try (Wire client = rig.connect()) {
      try (Wire hog = rig.connect()) {
        hog.send(large.slice(0, 899_000));
        await(() -> rig.metric("levee_buffered_request_bytes") > 880_000);
        client.send(large, bulky(200, 1000));

        assertThat(refusal(client.receive(), RiakError.SUBMIT)).contains("limits.buffered_size");
        assertThat(client.receive().code()).isEqualTo(201);
      }
      await(() -> rig.metric("levee_buffered_request_bytes") == 0);
      assertThat(client.ask(large).code()).isEqualTo(201);
    }
  }

  @Test
  void aConnectionPastTheLimitIsToldSo() throws Exception {
    rig(1).start("limits.connections", "1");
    try (Wire first = rig.connect()) {
      first.ask(ping());
      try (Wire second = rig.connect()) {
        assertThat(refusal(second.ask(ping()), RiakError.SUBMIT)).contains("limits.connections");
        assertThat(second.endsHere()).isTrue();
      }
    }
    await(() -> rig.metric("levee_client_connections") == 0);
    assertOthersAreServed();
  }

  @Test
  void connectAndResetHealthChecksLeaveNothingBehind() throws Exception {
    rig(1).start();
    for (int i = 0; i < 200; i++) {
      rig.connect().reset();
    }
    assertOthersAreServed();

    await(() -> rig.metric("levee_client_connections") == 0);
    assertThat(rig.tap(0).connections()).isEqualTo(2);
  }

  @Test
  void aClientThatNeverReadsIsStoppedAndThenDropped() throws Exception {
    rig(1).start("limits.unread_time", "1s", "stop_wait", "60s");
    ByteBuf reply = bulky(MessageCode.GET_REPLY, 60_000);
    rig.on(visit -> visit.code() == MessageCode.GET, visit -> visit.levee().send(reply));
    try (Wire deaf = rig.connect()) {
      deaf.send(Collections.nCopies(5000, frame(MessageCode.GET)).toArray(ByteBuf[]::new));
      await(() -> !rig.visits(visit -> visit.request().equals(frame(MessageCode.GET))).isEmpty());
      assertOthersAreServed();

      await(() -> rig.metric("levee_client_connections") == 0);
    }
  }

  @Test
  void aQueryPastTheLimitsOnSqlIsRefusedByName() throws Exception {
    rig(1).withRows(1).start("limits.sql_size", "1kB", "limits.sql_nesting", "8");
    try (Wire client = rig.connect()) {
      String padded = select(1) + " ".repeat(1000);
      String nested = select(1) + " AND " + "(".repeat(9) + "level > 1.0" + ")".repeat(9);

      assertThat(refusal(client.ask(query(padded)), RiakError.PARSE)).contains("1000");
      assertThat(refusal(client.ask(query(nested)), RiakError.PARSE)).contains("8");
      assertThat(client.ask(query(select(1))).rows()).isEqualTo(1);
    }
  }

  @Test
  void aBalancerMustSendItsHeaderAndNobodyElseMay() throws Exception {
    rig(1).start("proxy_protocol_from", "127.0.0.1", "limits.frame_time", "300ms");
    for (ByteBuf start : List.of(ping(), query(select(1)), text("PROXY TCP4 10."))) {
      try (Wire bare = rig.connect()) {
        assertThat(refusal(bare.ask(start), RiakError.SUBMIT)).contains("proxy_protocol_from");
        assertThat(bare.endsHere()).isTrue();
      }
    }
    try (Wire garbled = rig.connect()) {
      garbled.send(text("PROXY, but only a line\r\n"));
      assertThat(garbled.endsHere()).isTrue();
    }
    await(() -> rig.metric("levee_verdicts_total", "proxy_header") == 4);
    rig.close();
    rig(1).start("proxy_protocol_from", "10.0.0.0/8");
    try (Wire forger = rig.connect()) {
      ByteBuf header = Packets.proxyHeader("10.1.0.7", "10.0.0.1", 8087);
      assertThat(refusal(forger.ask(header), RiakError.SUBMIT))
          .contains("not in proxy_protocol_from");
    }
  }

  @Test
  void aHeaderMayBeCutAnywhereAndNoDamageToItLeavesAClientWaiting() throws Exception {
    rig(1).start("proxy_protocol_from", "127.0.0.1");
    Random random = new Random(16);
    for (int round = 0; round < 40; round++) {
      ByteBuf header = Packets.proxyHeader("10.1.0.7", "10.0.0.1", 8087);
      try (Wire client = rig.connect()) {
        client.sendCut(header.copy(), random);
        assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
      }
      try (Wire client = rig.connect()) {
        int beforeLineEnd = header.readableBytes() - 2;
        client.send(
            header.setByte(random.nextInt(beforeLineEnd), 128 + random.nextInt(128)), ping());
        client.socket().shutdownOutput();
      }
    }
    await(() -> rig.metric("levee_verdicts_total", "proxy_header") == 40);
  }
}
