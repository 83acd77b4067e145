package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.Test;

/** Taking a node out of service, and putting it back. */
class DrainTest extends RigTest {
  private static final String INSERT = "INSERT INTO flow VALUES ('b', 1489449600000, 1.5)";

  private HttpResponse<String> post(int node, String action) throws Exception {
    String address = Addresses.format(rig.tap(node).address());
    return rig.admin().post("/api/v1/nodes/" + address + "/" + action, "");
  }

  private JsonNode listed(int node) throws Exception {
    return new ObjectMapper().readTree(rig.admin().get("/api/v1/nodes").body()).get(node);
  }

  private List<Tap.Visit> workOf(int node) {
    return rig.tap(node).visits(visit -> visit.mentions("INSERT") || visit.mentions("SELECT *"));
  }

  @Test
  void workUnderWayFinishesAndItsClientMovesToAnotherNode() throws Exception {
    rig(2).withRows(10).start();
    var release = new CompletableFuture<>();
    rig.tap(0)
        .on(
            visit -> visit.mentions("INSERT"),
            visit -> {
              release.get();
              visit.pass();
            });
    post(1, "drain");
    try (Wire client = rig.connect()) {
      client.send(query(INSERT));
      await(() -> workOf(0).size() == 1);
      post(1, "undrain");

      assertThat(post(0, "drain").body()).contains("\"state\":\"drained\"", "\"idle\":false");
      rig.awaitState(rig.tap(0), "drained");
      release.complete(null);
      assertThat(client.receive().error()).isNull();
      await(() -> listed(0).path("idle").asBoolean());

      assertThat(client.ask(query(INSERT)).error()).isNull();
      assertThat(client.ask(query(select(10))).error()).isNull();
      assertThat(workOf(0)).hasSize(1);
    }
  }

  @Test
  void itStaysDrainedThroughItsRestart() throws Exception {
    rig(2).withRows(1).start();
    post(0, "drain");
    rig.tap(0).kill();
    await(() -> listed(0).path("health").asText().equals("down"));
    rig.tap(0).revive();
    await(() -> listed(0).path("health").asText().equals("healthy"));

    assertThat(listed(0).path("state").asText()).isEqualTo("drained");
    assertThat(post(0, "undrain").body()).contains("\"state\":\"healthy\"");
  }

  @Test
  void theLastServingNodeAndAnUnknownOneAreRefused() throws Exception {
    rig(2).withRows(1).start();
    post(0, "drain");

    HttpResponse<String> last = post(1, "drain");
    assertThat(last.statusCode()).isEqualTo(409);
    assertThat(last.body()).contains("no other node is healthy", "(drained)");
    assertThat(listed(1).path("state").asText()).isEqualTo("healthy");
    assertThat(rig.admin().post("/api/v1/nodes/127.0.0.1/drain", "").statusCode()).isEqualTo(404);
  }
}
