package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.time.Duration;
import levee.protocol.pb.Connection;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.testbed.client.FrameSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Vnode workers keep the heap of each quantum that they read, whatever time passes. */
class KeptHeapsTest extends RigTest {
  private static final int QUANTUM_ROWS = 8640;
  private static final int QUANTA = 20;
  private static final long QUANTUM_MS = 30 * DAY_MS;

  private void askBackToBack(int queries, int quanta) throws Exception {
    try (Wire client = rig.connect()) {
      for (int i = 0; i < queries; i++) {
        long fromMs = i % (QUANTA - quanta + 1) * QUANTUM_MS;
        String sql = select("dense", fromMs, fromMs + quanta * QUANTUM_MS);
        assertThat(client.ask(query(Encoding.TTB, sql)).rows())
            .isEqualTo((long) quanta * QUANTUM_ROWS);
        rig.skip(Duration.ofSeconds(11));
      }
    }
  }

  private void load() throws Exception {
    rig(1)
        .withRows(1)
        .load("flow", rows("dense", 0, QUANTUM_MS / QUANTUM_ROWS, QUANTA * QUANTUM_ROWS));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aRunOfDenseQueriesStaysWithinTheBudgetAndIsAnswered(int quanta) throws Exception {
    load();
    rig.startCapped(300);
    askBackToBack(80 / quanta, quanta);
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void theRingThatTheClusterShowsSetsHowMuchCanBeKept() throws Exception {
    load();
    rig.on(
        visit -> visit.code() == MessageCode.TS_COVERAGE,
        visit ->
            visit
                .levee()
                .send(
                    Frames.protobuf(FrameSocket.HEAP, MessageCode.TS_COVERAGE_REPLY, planOf(64))));
    rig.start("budget", "100GB");
    askBackToBack(8, QUANTA);
    await(() -> rig.metric("levee_ledger_lingering_bytes") > 2 * 80 * 6e6);
  }

  private static Connection.Plan planOf(int ringSize) {
    BigInteger hash =
        BigInteger.TWO
            .pow(160)
            .divide(BigInteger.valueOf(ringSize))
            .multiply(BigInteger.valueOf(3));
    var entry =
        Connection.PlanEntry.newBuilder()
            .setIp(ByteString.EMPTY)
            .setPort(0)
            .setDetail(Packets.cover(hash, 1, 2));
    return Connection.Plan.newBuilder().addEntries(entry).build();
  }
}
