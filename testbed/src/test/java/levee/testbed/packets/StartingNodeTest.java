package levee.testbed.packets;

import static levee.testbed.packets.Packets.error;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicReference;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that answers pings before it can run a query. The errors are a real node's. */
class StartingNodeTest extends RigTest {
  private static final String INSERT = "INSERT INTO flow VALUES ('b', 1489449600000, 1.5)";

  private static boolean isRead(Tap.Visit visit) {
    return visit.code() == MessageCode.GET;
  }

  private void assertIsKeptOut(Tap node) throws Exception {
    int reads = node.visits(StartingNodeTest::isRead).size();
    await(() -> node.visits(StartingNodeTest::isRead).size() > reads);
    rig.awaitState(node, "starting");
    for (int i = 0; i < 4; i++) {
      try (Wire client = rig.connect()) {
        assertThat(client.ask(query(INSERT)).error()).isNull();
      }
    }
    assertThat(node.visits(visit -> visit.mentions("INSERT"))).isEmpty();
  }

  @Test
  void itGetsNoWorkUntilItsVnodesAreUp() throws Exception {
    Tap node = rig(2).withRows(1).tap(0);
    var failure = new AtomicReference<>("Unknown message code: 9");
    node.on(
        visit -> visit.code() != MessageCode.PING && failure.get() != null,
        visit -> visit.levee().send(error(0, failure.get(), Encoding.PROTOBUF)));
    rig.launch().awaitState(rig.tap(1), "healthy");
    assertIsKeptOut(node);

    failure.set("{insufficient_vnodes,0,need,1}");
    assertIsKeptOut(node);

    node.on(visit -> true, Tap.Visit::pass);
    rig.awaitState(node, "healthy");
  }

  @Test
  void aNodeThatDoesNotKnowAPingYetIsStartingToo() throws Exception {
    rig(1)
        .on(
            visit -> true,
            visit -> visit.levee().send(error(0, "Unknown message code: 1", Encoding.PROTOBUF)));

    rig.launch().awaitState(rig.tap(0), "starting");

    assertThat(rig.admin().get("/ready").body()).contains(": starting");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Unknown message code: 9", "timeout", "Permission denied", "reset"})
  void aNodeThatFailsTheCheckInAnotherWayIsUsed(String failure) throws Exception {
    rig(1)
        .on(
            StartingNodeTest::isRead,
            visit -> {
              if (failure.equals("reset")) {
                visit.levee().reset();
              } else {
                visit.levee().send(error(0, failure, Encoding.PROTOBUF));
              }
            });

    rig.start();

    assertThat(rig.visits(StartingNodeTest::isRead)).isNotEmpty();
    assertThat(rig.admin().get("/ready").statusCode()).isEqualTo(200);
  }
}
