package levee.proxy.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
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
import java.util.function.Consumer;
import java.util.stream.Stream;
import levee.model.ledger.Headroom;
import levee.model.ledger.Headroom.Fixed;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import levee.proxy.metrics.Metrics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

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
  void anAddedNodeIsPolledAtOnceAndARemovedOneNoMore() throws IOException {
    Map<Integer, Headroom> latest = new ConcurrentHashMap<>();
    Metrics metrics = new Metrics();
    try (var prometheus = new FakePrometheus()) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      prometheus.scrape("10.0.0.2:9100", 0, "200");
      var settings =
          new HeadroomSettings(
              Optional.empty(), Optional.of(prometheus.settings("timeout", "30s")));
      try (var poller = new HeadroomPoller(settings, NODE, clock::get, latest::put)) {
        poller.register(metrics).start();
        await().until(() -> latest.containsKey(0));
        var nodes = NodeNumbers.of(NODE).changedTo(List.of(new HostPort("10.0.0.2", 8087)));

        poller.watch(poller.target(settings, nodes)).join();
      }
    }

    assertThat(latest.get(1)).extracting("bytes").isEqualTo(200L);
    assertThat(metrics.scrape()).contains("10.0.0.2:8087").doesNotContain("10.0.0.1");
  }

  private static void awaitPolls(FakePrometheus prometheus) {
    int before = prometheus.calls.size();
    await().pollInterval(Duration.ofMillis(5)).until(() -> prometheus.calls.size() > before + 4);
  }

  private void skipSeconds(long seconds) {
    clock.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  static Stream<Arguments> hiccups() {
    return Stream.of(
        hiccup("Prometheus is not ready", server -> server.answer(503, "starting")),
        hiccup("Prometheus broke the connection", server -> server.handler = HttpExchange::close),
        hiccup("Prometheus has no memory metric", server -> server.markStale("10.0.0.1:9100")));
  }

  private static Arguments hiccup(String reason, Consumer<FakePrometheus> fault) {
    return Arguments.of(reason, fault);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("hiccups")
  void theLastSampleStandsUntilItsMaxAge(String reason, Consumer<FakePrometheus> fault)
      throws Exception {
    try (var prometheus = new FakePrometheus();
        var poller = poller(prometheus)) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      poller.start();
      awaitHeard(new Known(100, 0));

      fault.accept(prometheus);
      for (int step = 0; step < 3; step++) {
        awaitPolls(prometheus);
        skipSeconds(50);
      }
      awaitPolls(prometheus);
      assertThat(heard).containsExactly(new Known(100, 0));

      skipSeconds(1);
      awaitHeard(new Known(100, 0), new Unknown(reason));

      prometheus.nowSeconds = FakePrometheus.START_SECONDS + 151;
      prometheus.scrape("10.0.0.1:9100", 0, "200");
      prometheus.handler = prometheus::evaluate;
      awaitHeard(new Known(100, 0), new Unknown(reason), new Known(200, clock.get()));
    }
  }

  @Test
  void aReplicaThatIsBehindDoesNotTakeHeadroomBackInTime() throws Exception {
    try (var prometheus = new FakePrometheus();
        var behind = new FakePrometheus();
        var poller = poller(prometheus)) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      behind.scrape("10.0.0.1:9100", 20, "900");
      prometheus.handler =
          exchange -> (prometheus.calls.size() % 2 == 1 ? prometheus : behind).evaluate(exchange);
      poller.start();
      awaitPolls(prometheus);

      assertThat(heard).containsExactly(new Known(100, 0));
    }
  }

  @Test
  void aNegativeValueIsNoHiccupAndEndsTheLastSample() throws Exception {
    try (var prometheus = new FakePrometheus();
        var poller = poller(prometheus)) {
      prometheus.scrape("10.0.0.1:9100", 0, "100");
      poller.start();
      awaitHeard(new Known(100, 0));

      prometheus.scrape("10.0.0.1:9100", 0, "-5");

      awaitHeard(new Known(100, 0), new Unknown("the memory sample is negative"));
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

      prometheus.handler = exchange -> clock.addAndGet(Duration.ofMinutes(3).toNanos());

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
