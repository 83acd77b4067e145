package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A connection that has carried a statement keeps memory on its node. */
class IdleConnectionsTest extends RigTest {
  private final List<Wire> clients = new ArrayList<>();

  @AfterEach
  void hangUp() {
    clients.forEach(Wire::close);
  }

  private Wire connect() throws Exception {
    clients.add(rig.connect());
    return clients.get(clients.size() - 1);
  }

  private long openAfter(String statement) {
    return rig.visits(visit -> visit.mentions(statement)).stream()
        .map(Tap.Visit::connection)
        .distinct()
        .filter(connection -> !connection.ended())
        .count();
  }

  @Test
  void clientsThatQueryInTurnNeedOneForEachEventLoopAndItIsChargedUntilTheyLeave()
      throws Exception {
    rig(1).withRows(5).start("threads", "2");
    for (int i = 0; i < 40; i++) {
      assertThat(connect().ask(query(Encoding.PROTOBUF, "DESCRIBE flow")).rows()).isEqualTo(3);
    }

    assertThat(openAfter("DESCRIBE")).isBetween(1L, 2L);
    await(() -> rig.metric("levee_ledger_lingering_bytes") == 260_000 * openAfter("DESCRIBE"));
    hangUp();
    await(() -> openAfter("DESCRIBE") + rig.metric("levee_ledger_lingering_bytes") == 0);
  }

  @Test
  void thoseThatABurstOpenedAreClosedAsFarAsTheNodeCannotSpareThem() throws Exception {
    rig(1).withRows(5).start("budget", "40MB");
    CountDownLatch together = new CountDownLatch(30);
    rig.on(
        visit -> visit.mentions("SHOW"),
        visit -> {
          together.countDown();
          together.await();
          visit.pass();
        });
    for (int i = 0; i < 30; i++) {
      connect().send(query("SHOW TABLES"));
    }
    for (Wire client : clients) {
      client.receive().requireSuccess();
    }

    await(() -> openAfter("SHOW") <= 7);
    for (Wire client : clients) {
      assertThat(client.ask(query("DESCRIBE flow")).rows()).isEqualTo(3);
    }
  }
}
