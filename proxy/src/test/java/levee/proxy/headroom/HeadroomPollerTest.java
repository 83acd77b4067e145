package levee.proxy.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import levee.model.ledger.Headroom;
import levee.model.ledger.Headroom.Fixed;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.config.HostPort;
import levee.proxy.metrics.Metrics;
import org.junit.jupiter.api.Test;

class HeadroomPollerTest {
  private static final List<HostPort> NODE = List.of(new HostPort("10.0.0.1", 8087));

  private final AtomicLong clock = new AtomicLong();
  private final List<Headroom> heard = new CopyOnWriteArrayList<>();

  private HeadroomPoller poller(FakePrometheus prometheus) {
    var settings =
        new HeadroomSettings(
            Optional.empty(), Optional.of(prometheus.settings("poll_interval", "10ms")));
    return new HeadroomPoller(settings, NODE, clock::get, (node, now) -> heard.add(now));
  }

  private void awaitHeard(Headroom... expected) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(() -> assertThat(heard).containsExactly(expected));
  }

  @Test
  void aBudgetIsKnownAsSoonAsItStarts() {
    var settings = new HeadroomSettings(Optional.of(600L), Optional.empty());
    try (var poller = new HeadroomPoller(settings, NODE, clock::get, (n, now) -> heard.add(now))) {
      assertThat(poller.start().source()).isEmpty();
      assertThat(heard).containsExactly(new Fixed(600));
    }
  }

  @Test
  void tellsEachChangeOnceThroughAnOutage() throws Exception {
    try (var prometheus = new FakePrometheus();
        var poller = poller(prometheus)) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      poller.start();
      await().until(() -> prometheus.calls.size() > 4);
      prometheus.answer(503, "starting");
      awaitHeard(new Known(100, 0), new Unknown("Prometheus is not ready"));

      prometheus.handler = prometheus::evaluate;

      awaitHeard(new Known(100, 0), new Unknown("Prometheus is not ready"), new Known(100, 0));
    }
  }

  @Test
  void gaugesShowASampleAndItsAgeButNeverZeroForUnknown() throws Exception {
    Metrics metrics = new Metrics();
    try (var prometheus = new FakePrometheus();
        var poller = poller(prometheus).register(metrics)) {
      assertThat(metrics.scrape())
          .contains("levee_headroom_known{node=\"10.0.0.1:8087\",} 0.0")
          .doesNotContain("levee_headroom_bytes{");
      prometheus.scrape("10.0.0.1:9100", 7, "100");
      poller.start();
      awaitHeard(new Known(100, Duration.ofSeconds(-7).toNanos()));

      assertThat(metrics.scrape())
          .contains(
              "levee_headroom_known{node=\"10.0.0.1:8087\",} 1.0",
              "levee_headroom_bytes{node=\"10.0.0.1:8087\",} 100.0",
              "levee_headroom_age_seconds{node=\"10.0.0.1:8087\",} 7.0");
    }
  }

  @Test
  void aStuckPollDoesNotLeaveTheLastValueStanding() throws Exception {
    try (var prometheus = new FakePrometheus();
        var poller = poller(prometheus)) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      poller.start();
      awaitHeard(new Known(100, 0));

      prometheus.handler = exchange -> clock.addAndGet(Duration.ofMinutes(1).toNanos());

      awaitHeard(new Known(100, 0), new Unknown("polling has stalled"));
    }
  }

  @Test
  void aNameKeepsItsAddressesWhileDnsIsSlowOrFailing() {
    Map<String, Set<String>> dns = new ConcurrentHashMap<>(Map.of("a", Set.of("10.0.0.1")));
    Queue<Runnable> lookups = new ArrayDeque<>();
    var names = new HostNames(host -> dns.getOrDefault(host, Set.of()), lookups::add, clock::get);
    names.lookUp(List.of("a"));
    assertThat(names.addresses("a")).isEmpty();
    lookups.remove().run();

    dns.clear();
    clock.addAndGet(Duration.ofMinutes(2).toNanos());
    names.lookUp(List.of("a"));
    assertThat(names.addresses("a")).containsExactly("10.0.0.1");
    lookups.remove().run();

    assertThat(names.addresses("a")).containsExactly("10.0.0.1");
  }
}
