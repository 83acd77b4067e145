package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.proxy.config.ConfigException;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.Test;

/** Nodes that are added and removed while clients stay connected. */
class ReloadNodesTest extends RigTest {
  private static final String INSERT = "INSERT INTO flow VALUES ('b', 1489449600000, 1.5)";

  private String addresses(int... nodes) {
    return IntStream.of(nodes)
        .mapToObj(node -> Addresses.format(rig.tap(node).address()))
        .collect(Collectors.joining(","));
  }

  private void startWithOneOfTwo() throws IOException {
    rig(2).withRows(10).launch("nodes", addresses(0)).awaitState(rig.tap(0), "healthy");
  }

  private void list(int... nodes) {
    rig.levee().reload(rig.settings("nodes", addresses(nodes)));
  }

  private List<Tap.Visit> workOf(int node) {
    return rig.tap(node).visits(visit -> visit.mentions("INSERT") || visit.mentions("SELECT *"));
  }

  @Test
  void aRequestOnARemovedNodeFinishesAndTheNextGoesToTheAddedOne() throws Exception {
    startWithOneOfTwo();
    var release = new CompletableFuture<>();
    rig.tap(0)
        .on(
            visit -> visit.mentions("INSERT"),
            visit -> {
              release.get();
              visit.pass();
            });
    try (Wire client = rig.connect()) {
      client.send(query(INSERT));
      await(() -> workOf(0).size() == 1);

      list(1);
      rig.awaitState(rig.tap(1), "healthy");
      release.complete(null);

      assertThat(client.receive().error()).isNull();
      assertThat(client.ask(query(INSERT)).error()).isNull();
      assertThat(client.ask(query(select(10))).error()).isNull();
      assertThat(workOf(0)).hasSize(1);
      await(() -> rig.tap(0).visits(visit -> !visit.connection().ended()).isEmpty());
    }
    for (String path : List.of("/metrics", "/console/status", "/api/v1/nodes")) {
      assertThat(rig.admin().get(path).body())
          .contains(addresses(1) + '"')
          .doesNotContain(addresses(0) + '"');
    }
    assertThat(rig.metric("levee_ledger_at_rest_bytes")).isEqualTo(300e6);
  }

  @Test
  void aNodeThatIsListedAgainServesThoughItWasDrained() throws Exception {
    rig(2).withRows(10).start();
    rig.admin().post("/api/v1/nodes/" + addresses(0) + "/drain", "");
    list(1);
    list(0);

    try (Wire client = rig.connect()) {
      rig.awaitState(rig.tap(0), "healthy");
      assertThat(client.ask(query(INSERT)).error()).isNull();
    }
    assertThat(workOf(0)).hasSize(1);
  }

  @Test
  void aListOfOnlyDrainedNodesChangesNothing() throws Exception {
    rig(2).withRows(10).start();
    rig.admin().post("/api/v1/nodes/" + addresses(0) + "/drain", "");

    var changed = rig.settings("nodes", addresses(0), "rules[0].max_rows", "1");
    assertThatThrownBy(() -> rig.levee().reload(changed))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("drained");

    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(10))).error()).isNull();
    }
    assertThat(workOf(0)).isEmpty();
  }
}
