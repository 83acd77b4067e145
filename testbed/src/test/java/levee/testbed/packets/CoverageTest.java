package levee.testbed.packets;

import static levee.testbed.packets.Packets.frame;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import levee.protocol.pb.Connection;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Coverage plans lead back to Levee, and their queries to the node that holds the rows. */
class CoverageTest extends RigTest {
  private static ByteBuf recordedPlan(String conversation, int code) throws IOException {
    return Recording.load(conversation).steps().stream()
        .filter(step -> Frames.code(step.request) == code)
        .findFirst()
        .orElseThrow()
        .replies
        .get(0);
  }

  private static Connection.Plan parse(ByteBuf plan) throws IOException {
    return Connection.Plan.parseFrom(Frames.body(plan));
  }

  private List<String> addressesSeen(ByteBuf recorded, ByteBuf... before) throws IOException {
    int code = Frames.code(recorded) - 1;
    rig.on(visit -> visit.code() == code, visit -> visit.levee().send(recorded));
    try (Wire client = rig.connect()) {
      client.send(before);
      Connection.Plan plan =
          parse(
              client
                  .ask(code == MessageCode.TS_COVERAGE ? plan("flow", select(1)) : frame(code))
                  .frame());
      assertThat(plan.getEntriesList())
          .extracting(entry -> entry.toBuilder().clearIp().clearPort().buildPartial())
          .isEqualTo(
              parse(recorded).getEntriesList().stream()
                  .map(entry -> entry.toBuilder().clearIp().clearPort().buildPartial())
                  .toList());
      return plan.getEntriesList().stream()
          .map(entry -> entry.getIp().toStringUtf8() + ":" + entry.getPort())
          .toList();
    }
  }

  @Test
  void plansForTablesAndBucketsNameTheAddressThatTheClientReached() throws Exception {
    rig(1).withRows(0).start();
    String levee = rig.levee().address().toString();

    assertThat(addressesSeen(recordedPlan("java-coverage", 100))).containsOnly(levee);
    assertThat(addressesSeen(recordedPlan("raw-kv-unstreamed", 70))).containsOnly(levee);
  }

  private static ByteBuf plan(String table, String sql) {
    return Coverage.request(FrameSocket.HEAP, table, ByteString.copyFromUtf8(sql));
  }

  @Test
  void sqlThatWouldHarmANodeNeverReachesItInACoverageRequest() throws Exception {
    rig(1).withRows(1).start();
    String spinning = select(1) + " AND (level IS NULL AND level = 1.0)";
    try (Wire client = rig.connect()) {
      assertThat(
              refusal(client.ask(plan("flow", spinning)), RiakError.PARSE)
                  .replaceAll("id \\w+", ""))
          .isEqualTo(
              refusal(client.ask(query(spinning)), RiakError.PARSE).replaceAll("id \\w+", ""));
      assertThat(refusal(client.ask(plan("other", select(1))), RiakError.PARSE))
          .contains("different tables");
      refusal(client.ask(frame(MessageCode.TS_COVERAGE, 10, 99)), RiakError.PARSE);
      assertThat(rig.visits(visit -> visit.code() == MessageCode.TS_COVERAGE)).isEmpty();

      assertThat(client.ask(plan("flow", select(1))).code())
          .isEqualTo(MessageCode.TS_COVERAGE_REPLY);
    }
  }

  @Test
  void aRealPlanShowsItsRingAndItsNodes() throws Exception {
    assertThat(Coverage.spread(recordedPlan("java-coverage", 100)))
        .isEqualTo(new Coverage.Spread(8, 1));
  }

  @Test
  void behindABalancerTheyNameTheBalancer() throws Exception {
    rig(1).withRows(0).start("proxy_protocol_from", "127.0.0.0/8");
    ByteBuf header = Packets.proxyHeader("10.1.0.7", "10.0.0.1", 18087);

    assertThat(addressesSeen(recordedPlan("java-coverage", 100), header))
        .containsOnly("10.0.0.1:18087");
  }

  @Test
  void aConfiguredAddressComesFirst() throws Exception {
    rig(1).withRows(0).start("advertise", "riak.example:9000");

    assertThat(addressesSeen(recordedPlan("java-coverage", 100))).containsOnly("riak.example:9000");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aQueryIsPricedFromItsContextAndSentToTheNodeThatItNames(int owner) throws Exception {
    rig(2).withRows(60_000).start("budget", "100MB");
    ByteBuf recorded = recordedPlan("java-coverage", 100);
    int port = rig.tap(owner).address().getPort();
    addressesSeen(Coverage.redirect(FrameSocket.HEAP, recorded, "127.0.0.1", port));
    // The recorded context covers the table's first day.
    ByteString context = parse(recorded).getEntries(0).getDetail();
    ByteBuf covered =
        QueryFrames.query(
            FrameSocket.HEAP, Encoding.TTB, ByteString.copyFromUtf8(select(60_000)), context);

    for (int i = 0; i < 3; i++) {
      try (Wire client = rig.connect()) {
        assertThat(client.ask(covered).rows()).isEqualTo(1440);
        refusal(client.ask(query(select(60_000))), RiakError.RESULT_TOO_BIG);
      }
    }
    assertThat(rig.tap(owner).visits(visit -> visit.request().equals(covered))).hasSize(3);
  }

  @TempDir Path folder;
}
