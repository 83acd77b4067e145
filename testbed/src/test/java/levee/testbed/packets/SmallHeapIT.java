package levee.testbed.packets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static levee.testbed.packets.Packets.bulky;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.TermWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Bad input from many clients at once, to the packaged Levee at -Xmx128m with default limits. */
class SmallHeapIT {
  private static final int CLIENTS = 16;
  private static final int MEGABYTE = 1_000_000;

  private static Rig rig;
  private static LeveeProcess levee;

  @BeforeAll
  static void start() throws Exception {
    rig = new Rig(1).withRows(10);
    var settings = Map.of("JAVA_TOOL_OPTIONS", "-Xmx128m");
    levee = LeveeProcess.launch(rig.tap(0).address(), List.of("--budget", "1GB"), settings);
    levee.awaitReady();
  }

  @AfterAll
  static void stop() {
    levee.close();
    rig.close();
  }

  @AfterEach
  void othersAreStillServed() throws Exception {
    try (Wire client = Wire.to(levee.address())) {
      assertThat(client.ask(query(select(5))).rows()).isEqualTo(5);
    }
    assertThat(levee.output()).doesNotContain("MemoryError", "StackOverflow", "Exception");
  }

  static Stream<Arguments> badRequests() throws IOException {
    String where = select(1) + " AND ";
    return Stream.of(
        bad(
            "2 GB announced",
            Unpooled.buffer().writeInt(Integer.MAX_VALUE).writeByte(90),
            "limits.frame_size"),
        bad("HTTP", Unpooled.copiedBuffer("GET / HTTP/1.1\r\n\r\n", UTF_8), "not Riak's protocol"),
        bad("a query that inflates to 200 MB", inflatingTo(200 * MEGABYTE), "inflates"),
        bad("2 MB of SQL", query(where + " ".repeat(2 * MEGABYTE)), "longer than"),
        bad("deep nesting", query(where + "(".repeat(MEGABYTE / 2)), "nested"),
        bad("many terms", query(where + "level > 1.0 AND ".repeat(50_000)), "terms"),
        bad("a long number", query(where + "level > " + "9".repeat(MEGABYTE / 2)), "digits"),
        bad("a billion quanta", query(select(30L * 1440 * 1_000_000_000)), "quanta"));
  }

  private static Arguments bad(String name, ByteBuf bytes, String cause) {
    return Arguments.of(name, bytes, cause);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badRequests")
  void eachGetsAnErrorThatNamesTheCause(String name, ByteBuf request, String cause)
      throws Exception {
    assertThat(fromEveryClient(request))
        .allSatisfy(
            reply -> assertThat(reply.error().message()).startsWith("levee: ").contains(cause));
  }

  @Test
  void moreLargeRequestsThanTheMemoryHoldsAreRefused() throws Exception {
    assertThat(fromEveryClient(bulky(MessageCode.TS_PUT, 60 * MEGABYTE)))
        .allSatisfy(
            reply -> assertThat(refusal(reply, RiakError.SUBMIT)).contains("limits.buffered_size"));
  }

  @Test
  void aQueryAsLargeAsTheBuffersAllowIsRefusedForItsLength() throws Exception {
    try (Wire client = Wire.to(levee.address())) {
      for (Encoding encoding : Encoding.values()) {
        Reply reply = client.ask(query(encoding, select(1) + " ".repeat(40 * MEGABYTE)));
        assertThat(refusal(reply, RiakError.PARSE)).contains("longer than");
      }
    }
  }

  private static List<Reply> fromEveryClient(ByteBuf request) throws Exception {
    Callable<Reply> ask =
        () -> {
          try (var client = new RiakConnection(levee.address())) {
            return client.exchange(request.duplicate());
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    try {
      List<Reply> replies = new ArrayList<>();
      for (Future<Reply> reply : threads.invokeAll(Collections.nCopies(CLIENTS, ask))) {
        replies.add(reply.get());
      }
      return replies;
    } finally {
      threads.shutdownNow();
    }
  }

  /** A compressed query whose SQL is that many zeros. */
  private static ByteBuf inflatingTo(int sqlBytes) throws IOException {
    ByteBuf head = Unpooled.buffer();
    new TermWriter(head).tuple(4).atom("tsqueryreq").tuple(3).atom("tsinterpolation");
    head.writeByte(Tag.BINARY).writeInt(sqlBytes);
    var packed = new ByteArrayOutputStream();
    try (var out = new DeflaterOutputStream(packed)) {
      out.write(ByteBufUtil.getBytes(head));
      for (int written = 0; written < sqlBytes; written += MEGABYTE) {
        out.write(new byte[MEGABYTE]);
      }
    }
    ByteBuf frame = Unpooled.buffer().writeInt(7 + packed.size()).writeByte(MessageCode.TTB);
    frame.writeByte(Tag.VERSION).writeByte(Tag.COMPRESSED).writeInt(head.writerIndex() + sqlBytes);
    return frame.writeBytes(packed.toByteArray());
  }
}
