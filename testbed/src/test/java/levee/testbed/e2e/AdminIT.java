package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of the packaged Levee. */
@ExtendWith(Deployment.Shared.class)
class AdminIT {
  @Test
  void printsItsVersion() throws Exception {
    assertThat(Programs.output(LeveeProcess.command("--version")))
        .containsPattern("(?im)^levee \\d+\\.\\d+\\.\\d+");
  }

  @Test
  void isReadyOnlyIfItReachesANode(Deployment deployment) throws Exception {
    assertThat(deployment.levee.admin().get("/ready").statusCode()).isEqualTo(200);
    try (var lost = LeveeProcess.launch(Addresses.free(), List.of("--budget", "1GB"), Map.of())) {
      assertThat(lost.admin().get("/ready").statusCode()).isEqualTo(503);
    }
  }

  @Test
  void explainGivesTheScanAndItsPrice(Deployment deployment) {
    JsonNode answer = deployment.awaitCounted(deployment.select("*", 70));
    assertThat(answer.get("table").asText()).isEqualTo(deployment.table);
    assertThat(answer.at("/series/station").asText()).isEqualTo(deployment.busiest.name());
    assertThat(answer.get("from_ms").asLong()).isEqualTo(Deployment.firstDays(70).fromMs());
    assertThat(answer.get("to_ms").asLong()).isEqualTo(Deployment.firstDays(70).toMs());
    assertThat(answer.get("rows").asInt())
        .isCloseTo(deployment.rows(70).size(), withinPercentage(10));
    assertThat(answer.get("bytes").asLong()).isBetween(10_000_000L, Deployment.BUDGET_BYTES);
    assertThat(answer.get("verdict").asText()).isIn("admit", "wait");
  }

  @Test
  void theExplainCommandShowsARefusalAndItsReason(Deployment deployment) throws Exception {
    String sql = deployment.sevenYears();
    assertThat(deployment.awaitCounted(sql).get("bytes").asLong())
        .isGreaterThan(Deployment.BUDGET_BYTES * 9 / 10);
    String admin = Addresses.format(deployment.levee.adminAddress());
    assertThat(Programs.output(LeveeProcess.command("explain", "--admin", admin, sql)))
        .containsPattern("verdict +refuse")
        .containsPattern("reason +too_large");
  }

  @Test
  void explainAdmitsNoStatementThatRiakRejects(Deployment deployment) throws Exception {
    String create = "CREATE TABLE %s (a SINT64 NOT NULL, PRIMARY KEY ((a), a))";
    Map<String, String> reasonBySql =
        Map.of(
            "SELEC * FROM t",
            "invalid",
            "hello world",
            "invalid",
            "DESCRIBE nosuch",
            "no_table",
            "SHOW CREATE TABLE nosuch",
            "no_table",
            "INSERT INTO nosuch VALUES (1)",
            "no_table",
            "INSERT INTO " + deployment.table + " VALUES (1)",
            "invalid",
            "DELETE FROM " + deployment.table + " WHERE station = 'a'",
            "invalid",
            "EXPLAIN SELECT * FROM " + deployment.table + " WHERE station = 'a'",
            "invalid",
            create.formatted(deployment.table),
            "invalid");
    try (var direct = new RiakConnection(deployment.node)) {
      for (Map.Entry<String, String> each : reasonBySql.entrySet()) {
        String sql = each.getKey();
        JsonNode answer = Deployment.explain(deployment.levee, sql);
        assertThat(answer.get("verdict").asText()).as(sql).isEqualTo("refuse");
        assertThat(answer.get("reason").asText()).as(sql).isEqualTo(each.getValue());
        assertThat(direct.query(Encoding.TTB, sql).error()).as(sql).isNotNull();
      }
    }
    for (String sql : List.of("DESCRIBE " + deployment.table, create.formatted("nosuch"))) {
      assertThat(Deployment.explain(deployment.levee, sql).get("verdict").asText())
          .isEqualTo("admit");
    }
  }

  @Test
  void metricsPassPrometheussOwnCheck(Deployment deployment, @TempDir Path folder)
      throws Exception {
    String metrics = deployment.levee.admin().get("/metrics").body();
    assertThat(metrics).contains("# TYPE levee_verdicts_total counter");
    Programs.require("promtool");
    Path file = Files.writeString(folder.resolve("metrics.txt"), metrics);
    ProcessBuilder check = new ProcessBuilder("promtool", "check", "metrics");
    assertThat(Programs.output(check.redirectInput(file.toFile()))).isBlank();
  }
}
