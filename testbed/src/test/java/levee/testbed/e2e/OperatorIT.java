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
  void noSettingsFileEndsARunningServer(Deployment deployment) throws Exception {
    Map<String, String> errorByFile =
        Map.of(
            "limits.sql_nesting: 500",
            "levee.yaml:2: limits.sql_nesting: must be from 1 to 400",
            "stop_wait: 106751d",
            "levee.yaml:2: stop_wait: must be at most 36500d",
            "nodes: " + "[".repeat(100_000),
            "levee.yaml:2: nested too deeply",
            "\nadmin: &a {<<: *a}",
            "levee.yaml:3: nested too deeply",
            "x: [&a '" + "a,".repeat(20_000) + "'" + ", *a".repeat(40_000) + "]",
            "too many values",
            "# padding\n".repeat(1_000_000),
            "larger than 1MB");
    Path file = Files.writeString(folder.resolve("levee.yaml"), "budget: 1GB\n");
    Map<String, String> smallHeap = Map.of("LEVEE_JAVA_OPTS", "-Xmx64m");
    try (LeveeProcess levee = deployment.launch(smallHeap, "--config", file.toString())) {
      levee.awaitReady();
      try (var client = new RiakConnection(levee.address())) {
        for (Map.Entry<String, String> bad : errorByFile.entrySet()) {
          Files.writeString(file, "budget: 1GB\n" + bad.getKey());
          hangUp(levee, bad.getValue());
          assertThat(client.query(Encoding.TTB, deployment.select("*", 2)).refused()).isFalse();
        }

        Files.writeString(file, "budget: 1GB\nrules:\n" + "- max_rows: 1\n".repeat(12_000));
        hangUp(levee, "reloaded: applied rules");
        assertThat(client.query(Encoding.TTB, deployment.select("*", 2)).refused()).isTrue();
      }
      assertThat(levee.output()).doesNotContain("internal error");
    }
  }

  @Test
  void theLongestDurationsAndLargestSizesStillServe(Deployment deployment) throws Exception {
    String durations =
        """
        max_wait quarantine admission.max_stall admission.max_hold admission.small.max_time
        admission.linger.time rows.max_age slicing.deadline spool.send_timeout limits.frame_time
        limits.unread_time upstream.connect_timeout upstream.ping_interval upstream.ping_timeout
        upstream.reply_timeout upstream.outage_wait upstream.ease_in
        """;
    String sizes =
        """
        budget admission.small.max_size rows.memory slicing.slice_size slicing.merge_memory
        spool.quota limits.buffered_size limits.quanta
        """;
    String yaml =
        durations.replaceAll("\\s+", ": 36500d\n")
            + sizes.replaceAll("\\s+", ": " + Long.MAX_VALUE + "\n");
    Path file = Files.writeString(folder.resolve("levee.yaml"), yaml);
    try (LeveeProcess levee = LeveeProcess.serve(deployment.node, "--config", file.toString())) {
      try (var client = new RiakConnection(levee.address())) {
        assertThat(client.query(Encoding.PROTOBUF, deployment.select("*", 2)).refused()).isFalse();
      }
      assertThat(levee.output()).doesNotContain("Exception");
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
            "state_dir",
            "spool.dir",
            "node " + closed,
            "headroom of " + good,
            "headroom of " + closed);
    assertThat(report.at("/settings/state_dir").asText()).isEqualTo(notAFolder);
    assertThat(exit.output())
        .contains("(Connection refused); is Riak running", "Prometheus is unreachable");
  }
}
