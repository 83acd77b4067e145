package levee.testbed.packets;

import static levee.testbed.client.FrameSocket.HEAP;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import levee.protocol.pb.Connection;
import levee.protocol.pb.Riak;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Preflist;
import levee.protocol.wire.RiakError;
import levee.proxy.app.Checkup;
import levee.proxy.app.Finding;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.Test;

/** Nodes that are listed together, and are not one cluster. */
class ForeignNodeTest extends RigTest {
  private static final String INSERT = "INSERT INTO flow VALUES ('a', 1489449600000, 1.5)";

  /** Gives a node a name, and a ring with one owner. */
  private void place(int node, String name, String owner) {
    var ring = Connection.PreflistResp.newBuilder();
    for (int partition = 0; partition < 3; partition++) {
      ring.addPreflist(
          Connection.PreflistItem.newBuilder()
              .setPartition(partition)
              .setNode(ByteString.copyFromUtf8(owner))
              .setPrimary(true));
    }
    var info = Riak.ServerInfoResp.newBuilder().setNode(ByteString.copyFromUtf8(name));
    answer(
        node,
        MessageCode.SERVER_INFO,
        Frames.protobuf(HEAP, MessageCode.SERVER_INFO_REPLY, info.build()));
    answer(node, Preflist.REQUEST, Frames.protobuf(HEAP, Preflist.REPLY, ring.build()));
  }

  private void answer(int node, int code, ByteBuf reply) {
    rig.tap(node).on(visit -> visit.code() == code, visit -> visit.levee().send(reply.duplicate()));
  }

  private void twoClusters() throws IOException {
    rig(2).withRows(1);
    place(0, "riak@a", "riak@a");
    place(1, "riak@b", "riak@b");
  }

  private void writeFromSeveralClients() throws IOException {
    for (int i = 0; i < 6; i++) {
      try (Wire client = rig.connect()) {
        assertThat(client.ask(query(INSERT)).error()).isNull();
      }
    }
  }

  private List<Tap.Visit> writesTo(int node) {
    return rig.tap(node).visits(visit -> visit.mentions("INSERT"));
  }

  @Test
  void itGetsNoWriteEvenWhenTheClusterIsDown() throws Exception {
    twoClusters();
    rig.launch();
    writeFromSeveralClients();
    rig.awaitState(rig.tap(1), "foreign");

    rig.tap(0).kill();
    rig.awaitState(rig.tap(0), "down");
    try (Wire client = rig.connect()) {
      refusal(client.ask(query(INSERT)), RiakError.SUBMIT);
    }

    assertThat(writesTo(0)).hasSize(6);
    assertThat(writesTo(1)).isEmpty();
    assertThat(rig.admin().get("/ready").body()).contains("not in the cluster");
  }

  @Test
  void itIsUsedOnceItHasJoinedAndNotAfterItComesBackWiped() throws Exception {
    twoClusters();
    rig.launch();
    rig.awaitState(rig.tap(1), "foreign");

    place(1, "riak@b", "riak@a");
    rig.awaitState(rig.tap(1), "healthy");
    writeFromSeveralClients();
    int written = writesTo(1).size();
    assertThat(written).isPositive();

    rig.tap(1).kill();
    rig.awaitState(rig.tap(1), "down");
    place(1, "riak@b", "riak@b");
    rig.tap(1).revive();
    rig.awaitState(rig.tap(1), "foreign");
    writeFromSeveralClients();
    assertThat(writesTo(1)).hasSize(written);
  }

  @Test
  void itIsKeptOutWhenAReloadListsItFirst() throws Exception {
    twoClusters();
    String own = Addresses.format(rig.tap(1).address());
    rig.launch("nodes", own).awaitState(rig.tap(1), "healthy");

    rig.levee().reload(rig.settings());
    writeFromSeveralClients();

    rig.awaitState(rig.tap(0), "foreign");
    assertThat(writesTo(1)).hasSize(6);
  }

  @Test
  void checkFailsItUntilItHasJoined() throws Exception {
    twoClusters();
    assertThat(failures()).containsExactly("cluster of " + Addresses.format(rig.tap(1).address()));

    place(1, "riak@b", "riak@a");
    assertThat(failures()).isEmpty();
  }

  private List<String> failures() throws InterruptedException {
    return Checkup.run(rig.settings()).stream()
        .filter(finding -> finding.status() == Finding.Status.FAIL)
        .map(Finding::subject)
        .toList();
  }
}
