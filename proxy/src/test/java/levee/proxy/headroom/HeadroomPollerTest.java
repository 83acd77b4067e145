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
