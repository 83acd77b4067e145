package levee.testbed.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import levee.model.ledger.Headroom;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.AdminSettings;
import levee.proxy.config.HostPort;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.PrometheusSeries;
import levee.testbed.process.Programs;
import levee.testbed.process.PrometheusProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What only Prometheus itself can tell: that the PromQL is right, and how it dates samples. */
class RealPrometheusIT extends MonitoringServerCases {
  private final long originNanos = System.nanoTime();
  private final long startMillis = Instant.now().toEpochMilli();
  private volatile boolean failing;
  private AdminServer exporter;
  private PrometheusProcess prometheus;

  @BeforeAll
  void start() throws IOException, InterruptedException {
    Programs.require("prometheus");
    exporter =
        new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty())).start();
    exporter.route("GET", "/metrics", request -> scrape());
    prometheus = PrometheusProcess.scrape(Duration.ofMillis(500), exporter.address().resolve());
  }

  private AdminResponse scrape() {
    String shared = page(startMillis, Instant.now().toEpochMilli());
    return AdminResponse.text(
        failing ? 500 : 200, shared + "not_a_number NaN\nclock %s\n".formatted(nanos()));
  }

  @AfterEach
  void recover() {
    if (failing) {
      failing = false;
      await().until(() -> read("query=clock").headroom() instanceof Known);
    }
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

  @Override
  String url() {
    return prometheus.url();
  }

  @Override
  Duration lag() {
    return Duration.ZERO;
  }

  private long nanos() {
    return System.nanoTime() - originNanos;
  }

  private static List<Known> known(List<Headroom> heard) {
    return heard.stream().filter(Known.class::isInstance).map(Known.class::cast).toList();
  }

  @Test
  void aNanAndABadQueryHaveTheirReasonsAndAGoodSampleNoRemark() throws Exception {
    assertThat(read("query=not_a_number").headroom())
        .isEqualTo(new Unknown("the memory sample is NaN"));
    assertThat(read("query=by_name +;selector=by_name").headroom())
        .isEqualTo(new Unknown("Prometheus rejects the query"));
    assertThat(read("query=by_name").problem()).isEmpty();
  }

  @Test
  void failedScrapesAreBlamedOnTheExporterAndLeaveTheLastSampleUntilItsMaxAge() {
    AtomicLong skippedNanos = new AtomicLong();
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller poller =
        poller(
            "query=clock;poll_interval=20ms",
            () -> nanos() + skippedNanos.get(),
            (node, headroom) -> heard.add(headroom))) {
      poller.start();
      await().until(() -> !heard.isEmpty());

      failing = true;
      await().until(() -> read("query=clock").problem().contains("cannot scrape 127.0.0.1"));
      await().until(() -> poller.source().orElseThrow().client().query("clock[1s]").isEmpty());
      assertThat(heard).hasOnlyElementsOfType(Known.class);

      skippedNanos.set(Duration.ofSeconds(150).toNanos());
      await().untilAsserted(() -> assertThat(heard).last().isInstanceOf(Unknown.class));
    }
  }

  @Test
  void aSampleIsNeverDatedAfterItWasMeasured() throws Exception {
    long roundingNanos = Duration.ofMillis(2).toNanos();
    List<Headroom> heard = new CopyOnWriteArrayList<>();
    try (HeadroomPoller poller =
        poller("query=clock;poll_interval=50ms", this::nanos, (node, now) -> heard.add(now))) {
      poller.start();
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
