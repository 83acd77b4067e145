package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Reloading and {@code levee check}, as an operator uses them. */
@ExtendWith(Deployment.Shared.class)
class OperatorIT {
  @TempDir Path folder;

  private static void hangUp(LeveeProcess levee, String expectedLog) throws Exception {
    Programs.output(new ProcessBuilder("sh", "-c", "kill -HUP " + levee.handle().pid()));
    await()
        .atMost(Deployment.PATIENCE)
        .untilAsserted(() -> assertThat(levee.output()).contains(expectedLog));
  }

  @Test
  void sighupAppliesAGoodFileToOpenConnectionsAndKeepsItThroughABadOne(Deployment deployment)
      throws Exception {
    Path file = Files.writeString(folder.resolve("levee.yaml"), "budget: 1GB\n");
    try (LeveeProcess levee = deployment.launch(Map.of(), "--config", file.toString())) {
      levee.awaitReady();
      try (var client = new RiakConnection(levee.address())) {
        assertThat(client.query(Encoding.TTB, deployment.select("*", 2)).refused()).isFalse();

        Files.writeString(file, "budget: 2GB\nrules:\n  - max_rows: 1\n");
        hangUp(levee, "reloaded: applied rules; a restart is needed for budget");
        assertThat(client.query(Encoding.TTB, deployment.select("*", 2)).refused()).isTrue();

        Files.writeString(file, "budget: 1GB\nrulez: []\n");
        hangUp(levee, "levee.yaml:2: unknown key rulez");
        assertThat(client.query(Encoding.TTB, deployment.select("*", 3)).refused()).isTrue();
      }
      assertThat(levee.admin().get("/metrics").body())
          .contains("levee_config_last_reload_successful 0.0");
    }
  }

  @Test
  void checkPassesAWorkingSetUp(Deployment deployment) throws Exception {
    String node = Addresses.format(deployment.node);

    assertThat(Programs.output(LeveeProcess.command("check", "--node", node, "--budget", "1GB")))
        .contains("ok    node " + node + ": Riak TS", "a fixed budget of 1000 MB");
  }

  @Test
  void checkNamesEveryFaultAtOnce(Deployment deployment) throws Exception {
    String good = Addresses.format(deployment.node);
    String closed = Addresses.format(Addresses.free());
    String notAFolder = Files.createFile(folder.resolve("file")).toString();
    String flags = "check --json --node %s --node %s --prometheus %<s".formatted(good, closed);
    ProcessBuilder check = LeveeProcess.command(flags.split(" "));
    check.environment().put("LEVEE_STATE_DIR", notAFolder);

    Child.Exit exit = Child.run(check, Deployment.PATIENCE);

    assertThat(exit.status()).isEqualTo(1);
    JsonNode report = new ObjectMapper().readTree(exit.output());
    assertThat(report.path("findings"))
        .filteredOn(finding -> finding.path("status").asText().equals("fail"))
        .extracting(finding -> finding.path("subject").asText())
        .containsExactly(
            "state_dir", "node " + closed, "headroom of " + good, "headroom of " + closed);
    assertThat(exit.output())
        .contains("(Connection refused); is Riak running", "Prometheus is unreachable");
  }
}
