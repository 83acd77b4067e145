package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import levee.protocol.wire.Encoding;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.headroom.PrometheusClient;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.Programs;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Holds the alert rules and the dashboard to Prometheus, and to the metrics Levee really has. */
@ExtendWith(Deployment.Shared.class)
class DeployIT {
  private static final Path DEPLOY = Path.of("../deploy");
  private static final Pattern SELECTOR = Pattern.compile("levee_\\w+(\\{[^}]*})?");

  @BeforeAll
  static void needsPrometheus() {
    Programs.require("prometheus");
    Programs.require("promtool");
  }

  private static ProcessBuilder promtool(String arguments) {
    return new ProcessBuilder(("promtool " + arguments).split(" "))
        .directory(DEPLOY.resolve("prometheus").toFile());
  }

  @Test
  void promtoolAcceptsTheScrapeConfigAndPassesTheRulesTests() throws Exception {
    assertThat(Programs.output(promtool("check config --syntax-only prometheus.yml")))
        .contains("SUCCESS");
    assertThat(Programs.output(promtool("test rules alerts_test.yml"))).contains("SUCCESS");
  }

  @Test
  void everyQueryFindsItsSeries(Deployment deployment, @TempDir Path folder) throws Exception {
    // A second stand-in only lends its memory metrics. No Redis listens, so the fleet is split.
    String ledger = "redis://" + Addresses.format(Addresses.free());
    var exporterSettings = new StandInSettings(StandInSettings.Limits.RAISED, 0, 1);
    try (var exporter = new StandIn(exporterSettings);
        var memory = PrometheusProcess.scrape(Duration.ofSeconds(1), exporter.metricsAddress());
        LeveeProcess levee =
            deployment.launch(
                Map.of(
                    "LEVEE_PROMETHEUS_INSTANCES", deployment.node.getHostString() + "=localhost"),
                "--prometheus",
                memory.url(),
                "--ledger",
                ledger);
        var watcher = PrometheusProcess.scrape(Duration.ofMillis(250), levee.adminAddress())) {
      levee.awaitReady();
      try (var client = new RiakConnection(levee.address())) {
        assertThat(client.query(Encoding.TTB, deployment.select("*", 1)).refused()).isFalse();
      }
      Path metrics = Files.writeString(folder.resolve("m"), levee.admin().get("/metrics").body());
      assertThat(Programs.output(promtool("check metrics").redirectInput(metrics.toFile())))
          .isBlank();

      PrometheusClient prometheus = client(watcher.url());
      for (String query : queries()) {
        await().untilAsserted(() -> assertThat(prometheus.query(query)).as(query).isNotEmpty());
      }
    }
  }

  /** Each panel's query whole, and each selector of the rules, which are empty until they fire. */
  private static List<String> queries() throws IOException {
    List<String> queries = new ArrayList<>();
    new ObjectMapper()
        .readTree(DEPLOY.resolve("grafana/dashboard.json").toFile())
        .findValuesAsText("expr")
        .forEach(q -> queries.add(q.replace("$instance", ".*").replace("$__rate_interval", "1m")));
    SELECTOR
        .matcher(Files.readString(DEPLOY.resolve("prometheus/alerts.yml")))
        .results()
        .map(MatchResult::group)
        .forEach(queries::add);
    assertThat(queries).hasSizeGreaterThan(20);
    return queries;
  }

  private static PrometheusClient client(String url) {
    var settings = ServerSettings.from(Config.of(Map.of("prometheus.url", url))).headroom();
    return new PrometheusClient(settings.prometheus().orElseThrow().endpoint());
  }
}
