package levee.proxy.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import levee.model.ledger.Headroom;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.config.HostPort;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadroomReaderTest {
  private static final long SECOND = 1_000_000_000;
  private static final Map<String, Set<String>> DNS =
      Map.of("riak1", Set.of("10.0.0.1"), "riak1.example.com", Set.of("10.0.0.1"));

  private FakePrometheus prometheus;
  private long nowNanos;

  @BeforeEach
  void start() throws IOException {
    prometheus = new FakePrometheus();
  }

  @AfterEach
  void stop() {
    prometheus.close();
  }

  private HeadroomReader reader(String nodeList, String... keysAndValues) {
    PrometheusSettings settings = prometheus.settings(keysAndValues);
    List<HostPort> nodes =
        Arrays.stream(nodeList.split(" ")).map(node -> HostPort.parse(node, 8087)).toList();
    HostNames names =
        new HostNames(host -> DNS.getOrDefault(host, Set.of()), Runnable::run, () -> nowNanos);
    return new HeadroomReader(
        settings,
        new PrometheusClient(settings.endpoint()),
        new NodeMatcher(settings, nodes, names),
        nodes.size(),
        () -> nowNanos);
  }

  private static List<Headroom> poll(HeadroomReader reader) throws InterruptedException {
    return reader.poll().stream().map(HeadroomReading::headroom).toList();
  }

  @Test
  void datesEachNodesSampleByItsScrapeOnOurClock() throws Exception {
    prometheus.scrape("a:9100", 59, "600000000");
    prometheus.scrape("b:9100", 3, "1.5e9");
    nowNanos = 100 * SECOND;

    assertThat(poll(reader("b a c")))
        .containsExactly(
            new Known(1_500_000_000, 97 * SECOND),
            new Known(600_000_000, 41 * SECOND),
            new Unknown("Prometheus has no series for the node"));
  }

  @Test
  void replicasBehindABalancerNeverMixValueAndTime() throws Exception {
    try (var other = new FakePrometheus()) {
      prometheus.scrape("a:9100", 1, "100");
      other.scrape("a:9100", 15, "900");
      prometheus.handler =
          exchange -> (prometheus.calls.size() % 2 == 1 ? prometheus : other).evaluate(exchange);
      HeadroomReader reader = reader("a");

      assertThat(poll(reader)).containsExactly(new Known(100, -SECOND));
      assertThat(poll(reader)).containsExactly(new Known(900, -15 * SECOND));
    }
  }

  @Test
  void anAnswerWithWarningsServesTheNodesThatAreInIt() throws Exception {
    prometheus.scrape("a:9100", 0, "100");
    prometheus.warnings = "\"receive series from store-3: connection refused\"";

    List<HeadroomReading> readings = reader("a b").poll();

    assertThat(readings.get(0)).isEqualTo(new HeadroomReading(new Known(100, 0), ""));
    assertThat(readings.get(1).headroom()).isInstanceOf(Unknown.class);
    assertThat(readings.get(1).problem()).contains("store-3");
  }

  @Test
  void aTimeThatMayHaveBeenRoundedDownMakesNoSampleYounger() throws Exception {
    prometheus.answer(
        200,
        """
        {"status":"success","data":{"resultType":"vector","result":[
          {"metric":{"instance":"a","levee_part":"time"},"value":[1000,"998"]},
          {"metric":{"instance":"a","levee_part":"bytes"},"value":[1000,"7"]}]}}
        """);

    assertThat(poll(reader("a"))).containsExactly(new Known(7, -2_999_000_000L));
  }

  @Test
  void noDamageToAnAnswerEndsAPollOrDatesASampleInTheFuture() throws Exception {
    String answer =
        """
        {"status":"success","warnings":["w"],"data":{"resultType":"vector","result":[
          {"metric":{"instance":"a","levee_part":"time"},"value":[1000.5,"998"]},
          {"metric":{"instance":"a","levee_part":"bytes"},"value":[1000.5,"7"]},
          {"metric":{"levee_part":"evaluated"},"value":[1000.5,"970"]}]}}
        """;
    List<String> values =
        Pattern.compile("[\\w.]+").matcher(answer).results().map(r -> r.group()).toList();
    List<String> damage =
        List.of("", "NaN", "+Inf", "-Inf", "1e300", "-1e300", "-1", "null", "time");
    Random random = new Random(16);
    for (int round = 0; round < 150; round++) {
      String damaged = answer;
      for (int edit = random.nextInt(2); edit < 2; edit++) {
        String value = values.get(random.nextInt(values.size()));
        damaged = damaged.replace(value, damage.get(random.nextInt(damage.size())));
      }
      prometheus.answer(200, damaged);

      Headroom found = poll(reader("a")).get(0);

      assertThat(!(found instanceof Known k) || (k.sampledAtNanos() <= 0 && k.bytes() >= 0))
          .as(damaged)
          .isTrue();
    }
  }

  @Test
  void aScrapeSeenAgainKeepsItsTimeAndCostsOneCall() throws Exception {
    prometheus.scrape("a:9100", 5, "100");
    HeadroomReader reader = reader("a");
    List<Headroom> first = poll(reader);
    prometheus.calls.clear();
    prometheus.nowSeconds = FakePrometheus.START_SECONDS + 1;
    nowNanos += SECOND + 1234;

    assertThat(poll(reader)).isEqualTo(first);
    assertThat(prometheus.calls).hasSize(1);
  }

  @Test
  void outlastsOneMissedMinuteScrapeButNotTwo() throws Exception {
    prometheus.scrape("a:9100", 121, "100");
    prometheus.scrape("b:9100", 179, "100");

    assertThat(poll(reader("a b")))
        .containsExactly(new Known(100, -121 * SECOND), new Unknown("the memory sample is stale"));
  }

  @Test
  void aFrozenAnswerGoesStaleByOurOwnClock() throws Exception {
    prometheus.scrape("a:9100", 1, "100");
    HeadroomReader reader = reader("a");
    poll(reader);
    nowNanos += 150 * SECOND;

    assertThat(poll(reader)).containsExactly(new Unknown("the memory sample is stale"));
    assertThat(poll(reader)).containsExactly(new Unknown("the memory sample is stale"));
  }

  @ParameterizedTest
  @CsvSource({"NaN, NaN", "+Inf, infinite", "-Inf, negative", "-1, negative"})
  void anImpossibleValueIsUnknown(String value, String word) throws Exception {
    prometheus.scrape("a:9100", 1, value);

    assertThat(poll(reader("a"))).containsExactly(new Unknown("the memory sample is " + word));
  }

  @Test
  void zeroIsAValueAndAnEmptyResultIsNot() throws Exception {
    HeadroomReader reader = reader("a");
    assertThat(poll(reader)).containsExactly(new Unknown("Prometheus has no memory metric"));

    prometheus.scrape("a:9100", 0, "0");

    assertThat(poll(reader)).containsExactly(new Known(0, 0));
  }

  @Test
  void aFailedPollFindsNothingOfAnyNode() throws Exception {
    prometheus.scrape("a:9100", 0, "100");
    HeadroomReader reader = reader("a b");
    poll(reader);

    prometheus.answer(503, "Service Unavailable");
    assertThat(poll(reader)).hasSize(2).containsOnly(new Unknown("Prometheus is not ready"));

    prometheus.handler = prometheus::evaluate;
    assertThat(poll(reader)).startsWith(new Known(100, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.2, 10.0.0.2:9100, true",
    "10.0.0.2, 10.0.0.2, true",
    "10.0.0.2, http://10.0.0.2:9100/metrics, true",
    "10.0.0.2, 10.0.0.21:9100, false",
    "Riak2.Example.com., riak2.example.COM:9100, true",
    "riak2, riak20:9100, false",
    "[2001:db8::1], [2001:DB8:0:0:0:0:0:1]:9100, true",
    "[2001:db8::1], 2001:db8::1, true",
    "[2001:db8::1], 2001:db8::2, false",
    "127.0.0.1, localhost:9100, true",
    "localhost, [::1]:9100, true",
    "127.0.0.1, 127.0.0.2:9100, false",
    "riak1, 10.0.0.1:9100, true",
    "10.0.0.1, riak1.example.com:9100, true",
    "riak1, riak1.example.com:9100, true"
  })
  void matchesTheHostInTheInstance(String node, String instance, boolean matches) throws Exception {
    prometheus.scrape(instance, 0, "100");

    assertThat(poll(reader(node)).get(0)).isInstanceOf(matches ? Known.class : Unknown.class);
  }

  @Test
  void aMissShowsTheOperatorWhatThereWas() throws Exception {
    prometheus.scrape("db7:9100", 0, "100");

    assertThat(reader("a").poll().get(0).problem()).contains("[db7:9100]", "prometheus.instances");
  }

  @Test
  void ofSeveralSeriesTakesTheLeastAndEarliestThatAreNotStale() throws Exception {
    prometheus.scrape("a:9100", 2, "100");
    prometheus.scrape("a:9101", 9, "500");
    prometheus.scrape("a:9102", 200, "1");

    assertThat(poll(reader("a"))).containsExactly(new Known(100, -9 * SECOND));
  }

  @Test
  void aMappingTellsNodesOnOneHostApart() throws Exception {
    prometheus.scrape("a:9101", 0, "1");
    prometheus.scrape("a:9102", 0, "2");
    prometheus.scrape("db7:9100", 0, "3");

    assertThat(poll(reader("a:1 a:2 b", "instances", "a:1=a:9101, a:2=a:9102, b=db7")))
        .containsExactly(new Known(1, 0), new Known(2, 0), new Known(3, 0));
    assertThatThrownBy(() -> reader("a", "instances", "c=db7"))
        .hasMessageContaining("c is not one of the nodes");
  }
}
