package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import levee.protocol.pb.Connection;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rule for clients that never retry, such as Spark. */
class BatchClientTest extends RigTest {
  private static final String BATCH = "10.2.0.7";
  private static final String OTHER = "10.9.0.1";

  @TempDir Path folder;

  private void startWithRule(String... settings) throws IOException {
    Path file = folder.resolve("levee.yaml");
    Files.writeString(
        file,
        """
        proxy_protocol_from: 127.0.0.1
        rules:
          - client: 10.2.0.0/16
            oversized: slice
            max_wait: 5m
            max_stall: 1m
        """);
    rig.withFile(file).start(settings);
  }

  private Wire connect(String address) throws IOException {
    Wire client = rig.connect();
    client.send(Packets.proxyHeader(address, "10.0.0.1", 8087));
    return client;
  }

  @Test
  void aQueryWithACoverContextIsSlicedToRiaksBytes() throws Exception {
    rig(1).withRows(1).load("flow", rows("dense", 0, 2000, 50_000));
    startWithRule("budget", "100MB");
    ByteString sql = ByteString.copyFromUtf8(select("dense", 0, 2 * DAY_MS));
    try (Wire batch = connect(BATCH);
        Wire other = connect(OTHER);
        Wire direct = rig.connectDirectly()) {
      ByteBuf plan = batch.ask(Coverage.request(FrameSocket.HEAP, "flow", sql)).frame();
      ByteString context = Connection.Plan.parseFrom(Frames.body(plan)).getEntries(0).getDetail();
      ByteBuf covered = QueryFrames.query(FrameSocket.HEAP, Encoding.TTB, sql, context);

      assertThat(batch.ask(covered))
          .isEqualTo(direct.ask(covered))
          .matches(reply -> reply.rows() == 50_000);
      assertThat(refusal(other.ask(covered), RiakError.RESULT_TOO_BIG)).contains("too large");
    }
  }

  @Test
  void itWaitsOutWhatOthersAreToldToRetryAfter() throws Exception {
    rig(1).withRows(10);
    startWithRule("admission.workers", "1", "admission.waiting_places", "0");
    var slowQuery = new CompletableFuture<Tap.Visit>();
    rig.on(visit -> visit.mentions(select(7)), slowQuery::complete);
    try (Wire batch = connect(BATCH);
        Wire other = connect(OTHER);
        Wire slow = connect(OTHER)) {
      slow.send(query(select(7)));
      await(slowQuery::isDone);
      batch.send(query(select(5)));
      other.send(query(select(6)));
      await(() -> rig.metric("levee_queries_waiting") == 2);
      rig.skip(Duration.ofSeconds(4));

      assertThat(refusal(other.receive(), RiakError.RESULT_TOO_BIG)).contains("Retry in");
      slowQuery.join().pass();
      assertThat(batch.receive().rows()).isEqualTo(5);
    }
  }

  @Test
  void itMayStallTheNodeForLonger() throws Exception {
    rig(1).withRows(1).load("flow", rows("a", 1, 20 * 60_000, 4000));
    startWithRule("budget", "100GB");
    String all = select("a", 0, 60 * DAY_MS);
    ByteBuf unsliceable =
        QueryFrames.query(
            FrameSocket.HEAP,
            Encoding.TTB,
            ByteString.copyFromUtf8(all + " ORDER BY level"),
            Packets.cover(BigInteger.ZERO, Rig.START_MS, Rig.START_MS + 60 * DAY_MS));
    try (Wire batch = connect(BATCH);
        Wire other = connect(OTHER)) {
      other.ask(query(all)).requireSuccess();
      assertThat(refusal(other.ask(unsliceable), RiakError.RESULT_TOO_BIG)).contains("would block");
      assertThat(batch.ask(unsliceable).refused()).isFalse();
    }
  }
}
