package levee.testbed.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import levee.model.ledger.Headroom;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.AdminSettings;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.config.HostPort;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.PrometheusSeries;
import levee.testbed.process.Programs;
import levee.testbed.process.PrometheusProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only Prometheus itself can tell: that the PromQL is right, and how it dates samples. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("try") // a poller works in the background until closed
class RealPrometheusIT {
  private static final String METRICS =
      """
      node_memory_MemAvailable_bytes 600
      node_memory_MemFree_bytes 100
      node_memory_Cached_bytes 20
      node_memory_MemAvailable 500
      node_memory_MemFree 200
      node_memory_Cached 30
      machine_memory_bytes{boot_id="b"} 8000
      container_memory_working_set_bytes{id="/"} 5000
      container_spec_memory_limit_bytes{id="/"} 0
      container_memory_working_set_bytes{id="/a",container="limited"} 700
      container_spec_memory_limit_bytes{id="/a",container="limited"} 1000
      container_memory_working_set_bytes{id="/b",container="unlimited"} 900
      container_spec_memory_limit_bytes{id="/b",container="unlimited"} 0
      container_memory_working_set_bytes{id="/c",container="full"} 1001
      container_spec_memory_limit_bytes{id="/c",container="full"} 1000
      by_name{node="riak1"} 42
      not_a_number NaN
      """;

  private final long originNanos = System.nanoTime();
  private final long oldSampleMillis = Instant.now().minusSeconds(60).toEpochMilli();
  private volatile String vanishing = "vanishing 1\n";
  private AdminServer exporter;
  private PrometheusProcess prometheus;

  @BeforeAll
  void start() throws IOException, InterruptedException {
    Programs.require("prometheus");
    Supplier<String> page =
        () -> METRICS + vanishing + "old 1 %s\nclock %s\n".formatted(oldSampleMillis, nanos());
    exporter =
        new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty())).start();
    exporter.route("GET", "/metrics", request -> AdminResponse.text(200, page.get()));
    prometheus = PrometheusProcess.scrape(Duration.ofMillis(500), exporter.address().resolve());
  }

  @AfterAll
  void stop() {
    if (prometheus != null) {
      prometheus.close();
    }
    if (exporter != null) {
      exporter.close();
    }
  }

  private long nanos() {
    return System.nanoTime() - originNanos;
  }

  /** Polls for a node on localhost, given {@code key=value;key=value} of the section. */
  private HeadroomPoller poll(String pairs, List<Headroom> heard) {
    Map<String, String> values = new HashMap<>();
    for (String pair :
        ("url=" + prometheus.url() + ";poll_interval=50ms;" + pairs).split(";", -1)) {
      String[] sides = pair.split("=", 2);
      values.put("prometheus." + sides[0], sides[1]);
    }
    return new HeadroomPoller(
            ServerSettings.from(Config.of(values)).headroom(),
            List.of(new HostPort("localhost", 8087)),
            this::nanos,
            (node, headroom) -> heard.add(headroom))
        .start();
  }

  private static List<Known> known(List<Headroom> heard) {
    return heard.stream().filter(Known.class::isInstance).map(Known.class::cast).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          preset=node_exporter                                         | 600
          preset=node_exporter_old                                     | 500
          preset=free_and_cached;matchers=job="node"                   | 120
          preset=free_and_cached_old                                   | 230
          preset=cadvisor;matchers=container="limited"                 | 300
          preset=cadvisor;matchers=container="unlimited"               | 3000
          preset=cadvisor;matchers=container="full"                    | 0
          query=min by (instance) (by_name) * 2;selector=by_name       | 84
          query=by_name;label=node;instances=localhost=riak1           | 42
          query=old                                                    | 1
          """)
  void eachQueryGivesTheFreeBytes(String settings, long bytes) {
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller unused = poll(settings, heard)) {
      await().untilAsserted(() -> assertThat(heard).hasAtLeastOneElementOfType(Known.class));
    }

    assertThat(known(heard)).extracting(Known::bytes).containsOnly(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          query=old;max_age=30s                   | the memory sample is stale
          query=old * 2;selector=old;max_age=30s  | the memory sample is stale
          query=not_a_number                      | the memory sample is NaN
          query=by_name / 0;selector=by_name      | the memory sample is infinite
          query=missing                           | Prometheus has no memory metric
          query=sum(by_name);selector=by_name     | the memory query has no value for the node
          query=by_name +;selector=by_name        | Prometheus rejects the query
          """)
  void eachFaultHasItsReason(String settings, String reason) {
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller unused = poll(settings, heard)) {
      await().untilAsserted(() -> assertThat(heard).contains(new Unknown(reason)));
    }

    assertThat(known(heard)).isEmpty();
  }

  @Test
  void aSeriesThatStopsBeingExportedIsUnknownFromTheNextScrape() {
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller unused = poll("query=vanishing", heard)) {
      await().until(() -> !known(heard).isEmpty());
      vanishing = "";

      await().untilAsserted(() -> assertThat(heard).last().isInstanceOf(Unknown.class));
    }
  }

  @Test
  void aSampleIsNeverDatedAfterItWasMeasured() throws Exception {
    long roundingNanos = Duration.ofMillis(2).toNanos();
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller poller = poll("query=clock", heard)) {
      await().until(() -> known(heard).size() >= 3);
      HeadroomPoller.Source source = poller.source().orElseThrow();
      List<PrometheusSeries> scrapes = source.seriesOf(0, source.client().query("clock[1m]"));

      assertThat(scrapes.get(0).points())
          .extracting(point -> (long) point.value())
          .contains(known(heard).get(0).bytes());
    }

    // The exported value is our own clock at the time of the scrape.
    assertThat(known(heard))
        .allSatisfy(s -> assertThat(s.sampledAtNanos()).isLessThan(s.bytes() + roundingNanos));
  }
}
