package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clusters on which a probe does not do what it does on Riak TS 1.5. */
class ProbeTest extends RigTest {
  private static boolean hasFirstFilter(Tap.Visit visit) {
    return visit.isProbe() && visit.mentions("IS NULL");
  }

  private static void reject(Tap.Visit visit) throws IOException {
    visit.levee().send(Packets.error(1001, "", Encoding.TTB));
  }

  @BeforeEach
  void load() throws IOException {
    rig(1).withRows(100).load("flow", rows("burst", 0, 10, 90_000));
  }

  private Tap.Action answerWithoutScanning() throws IOException {
    try (Wire direct = rig.connectDirectly()) {
      ByteBuf none = direct.ask(query(select("none", 0, 5).replace("*", "COUNT(*)"))).frame();
      return visit -> visit.levee().send(none.duplicate());
    }
  }

  private void assertGuarded() throws IOException {
    rig.startCapped(100);
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(query(select("burst", 0, DAY_MS))), RiakError.RESULT_TOO_BIG))
          .contains("too large");
      assertThat(client.ask(query(select(100))).rows()).isEqualTo(100);
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aRejectedFilterGivesWayToAnother() throws IOException {
    rig.on(ProbeTest::hasFirstFilter, ProbeTest::reject);
    assertGuarded();
  }

  @Test
  void aFilterThatSkipsTheRowsGivesWayToAnother() throws IOException {
    rig.on(ProbeTest::hasFirstFilter, answerWithoutScanning());
    assertGuarded();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withNoFilterThatScansOnlyWhatItsKeyBoundsIsSent(boolean rejected) throws IOException {
    rig.on(Tap.Visit::isProbe, rejected ? ProbeTest::reject : answerWithoutScanning());
    rig.startCapped(100);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("burst", 0, DAY_MS))).error().message())
          .contains("no probe scans");
      assertThat(client.ask(query(select("burst", 0, 1000))).rows()).isEqualTo(100);
    }
    assertThat(rig.crashes()).isZero();
  }
}
