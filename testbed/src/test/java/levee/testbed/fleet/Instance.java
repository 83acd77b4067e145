package levee.testbed.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.model.ledger.Headroom;
import levee.model.ledger.LedgerSnapshot;
import levee.model.ledger.Priority;
import levee.model.ledger.Reservation;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.config.HostPort;
import levee.proxy.fleet.Fleet;
import levee.proxy.fleet.FleetSettings;
import levee.proxy.metrics.Metrics;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A Levee's admission and its link to the fleet, with 600 MB a node and no connection to any. */
final class Instance implements AutoCloseable {
  static final long MB = 1_000_000;
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final Admission admission;
  private final Metrics metrics = new Metrics();
  private final ScheduledExecutorService ticks = Executors.newSingleThreadScheduledExecutor();
  private final Fleet fleet;

  /** By default no lease lapses and no reply is late, however slow the machine. */
  Instance(String url, List<String> nodes, Map<String, String> keys) throws IOException {
    var all = new HashMap<>(Map.of("url", url, "lease", "1m", "timeout", "10s"));
    all.putAll(keys);
    admission = new Admission(nodes.size(), AdmissionLimits.defaults(), System::nanoTime);
    for (int node = 0; node < nodes.size(); node++) {
      admission.onHeadroom(node, new Headroom.Fixed(600 * MB));
    }
    fleet =
        Fleet.join(
            settings(all),
            nodes.stream().map(node -> HostPort.parse(node, 8087)).toList(),
            admission,
            metrics,
            System::nanoTime);
    var unused = ticks.scheduleWithFixedDelay(admission::tick, 20, 20, TimeUnit.MILLISECONDS);
  }

  static FleetSettings settings(Map<String, String> keys) {
    Map<String, String> paths = new HashMap<>();
    keys.forEach((key, value) -> paths.put("ledger." + key, value));
    return ServerSettings.from(Config.of(paths)).fleet().orElseThrow();
  }

  static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
  }

  static Price price(long megabytes) {
    return new Price(megabytes * MB, megabytes * MB / 100, 1_000_000, 0);
  }

  CompletableFuture<Grant> ask(long megabytes, Duration wait) {
    long deadlineNanos = System.nanoTime() + wait.toNanos();
    return admission.request(
        new Claim(price(megabytes), this, Priority.NORMAL, 0.9, 0, deadlineNanos));
  }

  Reservation run(long megabytes) {
    CompletableFuture<Grant> answer = ask(megabytes, PATIENCE);
    assertThat(answer).succeedsWithin(PATIENCE).isInstanceOf(Grant.Granted.class);
    return ((Grant.Granted) answer.join()).reservation();
  }

  void assertRefuses(long megabytes) {
    assertThat(ask(megabytes, Duration.ZERO))
        .succeedsWithin(PATIENCE)
        .isInstanceOf(Grant.Denied.class);
  }

  LedgerSnapshot.Node node(int index) {
    return admission.snapshot().nodes().get(index);
  }

  void awaitReserved(long megabytes) {
    await().untilAsserted(() -> assertThat(node(0).reservedBytes()).isEqualTo(megabytes * MB));
  }

  void awaitState(String state, int instances) {
    await()
        .untilAsserted(
            () ->
                assertThat(metrics.scrape())
                    .containsPattern("levee_fleet_state\\{state=\"" + state + "\",?} 1")
                    .containsPattern("levee_fleet_instances " + instances + "\\b"));
  }

  @Override
  public void close() {
    fleet.close();
    ticks.shutdownNow();
  }
}
