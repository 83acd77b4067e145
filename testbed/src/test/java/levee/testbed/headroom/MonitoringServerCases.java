package levee.testbed.headroom;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import levee.model.ledger.Headroom.Known;
import levee.model.ledger.Headroom.Unknown;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.config.HostPort;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.HeadroomReading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every real server must make of Levee's PromQL, given these exporters' series. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MonitoringServerCases {
  /** NOW is the time of the scrape, and START a time before the first. */
  private static final String PAGE =
      """
      node_memory_MemAvailable_bytes 600
      node_memory_MemFree_bytes 100
      node_memory_Cached_bytes 20
      node_memory_MemAvailable 500
      node_memory_MemFree 200
      node_memory_Cached 30
      node_memory_MemAvailable_bytes{node="modern"} 600
      node_memory_MemFree_bytes{node="old-kernel"} 100
      node_memory_MemAvailable{node="old-exporter"} 500
      node_memory_MemFree{node="old-both"} 200
      by_name{node="riak1"} 42
      old 1 START-60000

      machine_memory_bytes{boot_id="b"} 8000
      container_memory_working_set_bytes{id="/"} 6000
      container_memory_total_active_file_bytes{id="/"} 1000
      container_spec_memory_limit_bytes{id="/"} 0
      container_memory_working_set_bytes{id="/a",container="limited"} 700
      container_spec_memory_limit_bytes{id="/a",container="limited"} 1000
      container_memory_working_set_bytes{id="/b",container="unlimited"} 900
      container_spec_memory_limit_bytes{id="/b",container="unlimited"} 0
      container_memory_working_set_bytes{id="/c",container="full"} 1001
      container_spec_memory_limit_bytes{id="/c",container="full"} 1000

      container_spec_memory_limit_bytes{id="/d",container="cached"} 1000
      container_memory_working_set_bytes{id="/d",container="cached"} 990
      container_memory_total_active_file_bytes{id="/d",container="cached"} 600
      container_memory_usage_bytes{id="/d",container="cached"} 1000
      container_memory_cache{id="/d",container="cached"} 660
      container_memory_rss{id="/d",container="cached"} 300
      container_spec_memory_limit_bytes{id="/e",container="cached-older"} 1000
      container_memory_working_set_bytes{id="/e",container="cached-older"} 990
      container_memory_usage_bytes{id="/e",container="cached-older"} 1000
      container_memory_cache{id="/e",container="cached-older"} 660
      container_memory_rss{id="/e",container="cached-older"} 300
      container_spec_memory_limit_bytes{id="/f",container="cached-rss"} 1000
      container_memory_working_set_bytes{id="/f",container="cached-rss"} 990
      container_memory_rss{id="/f",container="cached-rss"} 300

      container_memory_working_set_bytes{id="/g",namespace="n",pod="riak-0",container="stack"} 700
      kube_pod_container_resource_limits{namespace="n",pod="riak-0",container="stack",resource="memory"} 2000
      kube_pod_container_resource_limits{namespace="n",pod="riak-0",container="stack",resource="cpu"} 2
      kube_pod_container_resource_limits{namespace="m",pod="riak-0",container="stack",resource="memory"} 800
      container_memory_working_set_bytes{id="/h",namespace="n",pod="riak-0",container="no-limit"} 5

      container_memory_working_set_bytes{id="/i",name="i",namespace="n",pod="riak-1",container="restarted"} 3990 START-20000
      container_memory_working_set_bytes{id="/j",name="j",namespace="n",pod="riak-1",container="restarted"} 1000 NOW-1000
      kube_pod_container_resource_limits{namespace="n",pod="riak-1",container="restarted",resource="memory"} 4000
      container_memory_working_set_bytes{id="/k",name="recreated"} 3990 START-20000
      container_spec_memory_limit_bytes{id="/k",name="recreated"} 4000 START-20000
      container_memory_working_set_bytes{id="/l",name="recreated"} 1000 NOW-1000
      container_spec_memory_limit_bytes{id="/l",name="recreated"} 4000
      container_memory_working_set_bytes{id="/m",name="m",image="renamed"} 3990 START-20000
      container_memory_working_set_bytes{id="/n",name="n",image="renamed"} 1000 NOW-1000
      container_spec_memory_limit_bytes{id="/n",name="n",image="renamed"} 4000
      container_memory_working_set_bytes{id="/o",pod="pair",container="main"} 900 START-20000
      container_spec_memory_limit_bytes{id="/o",pod="pair",container="main"} 1000
      container_memory_working_set_bytes{id="/p",pod="pair",container="sidecar"} 1 NOW-1000
      container_spec_memory_limit_bytes{id="/p",pod="pair",container="sidecar"} 1000

      container_memory_working_set_bytes{id="/q",container="ahead"} 1 NOW-2000
      container_spec_memory_limit_bytes{id="/q",container="ahead"} 1000
      container_last_seen{id="/q",container="ahead"} 1 NOW+12000
      container_memory_working_set_bytes{id="/r",container="far-ahead"} 1 NOW-2000
      container_spec_memory_limit_bytes{id="/r",container="far-ahead"} 1000
      container_last_seen{id="/r",container="far-ahead"} 1 NOW+150000
      """;

  static String page(long startMillis, long nowMillis) {
    return Pattern.compile("(START|NOW)([+-]\\d+)")
        .matcher(PAGE)
        .replaceAll(
            stamp ->
                Long.toString(
                    (stamp.group(1).equals("NOW") ? nowMillis : startMillis)
                        + Long.parseLong(stamp.group(2))));
  }

  abstract String url();

  /** How old the server's latest scrape is at the least. */
  abstract Duration lag();

  /** For a node on localhost, given {@code key=value;key=value} of the section. */
  HeadroomPoller poller(String pairs, LongSupplier clock, HeadroomPoller.Listener listener) {
    Map<String, String> values = new HashMap<>();
    for (String pair : ("url=" + url() + ";timeout=30s;" + pairs).split(";", -1)) {
      String[] sides = pair.split("=", 2);
      values.put("prometheus." + sides[0], sides[1]);
    }
    return new HeadroomPoller(
        ServerSettings.from(Config.of(values)).headroom(),
        List.of(new HostPort("localhost", 8087)),
        clock,
        listener);
  }

  /** On a clock that stands at 0. */
  HeadroomReading read(String pairs) throws InterruptedException {
    try (var poller = poller(pairs, () -> 0, (node, headroom) -> {})) {
      return poller.readOnce().get(0);
    }
  }

  static Duration age(HeadroomReading reading) {
    return Duration.ofNanos(-((Known) reading.headroom()).sampledAtNanos());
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
          preset=cadvisor;matchers=container="cached"                  | 610
          preset=cadvisor;matchers=container="cached-older"            | 660
          preset=cadvisor;matchers=container="cached-rss"              | 700
          preset=cadvisor;matchers=container="stack",id!=""            | 1300
          preset=cadvisor;label=pod;instances=localhost=riak-1;matchers=namespace="n" | 3000
          preset=cadvisor;matchers=name="recreated"                    | 3000
          preset=cadvisor;matchers=image="renamed"                     | 3000
          preset=cadvisor;matchers=pod="pair"                          | 100
          query=min by (instance) (by_name) * 2;selector=by_name       | 84
          query=by_name * 2 # a comment;selector=by_name               | 84
          query=by_name;label=node;instances=localhost=riak1           | 42
          query=old                                                    | 1
          """)
  void eachQueryGivesTheFreeBytes(String settings, long bytes) throws Exception {
    HeadroomReading reading = read(settings);

    assertThat(reading.headroom())
        .as(reading.problem())
        .isInstanceOfSatisfying(Known.class, known -> assertThat(known.bytes()).isEqualTo(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          query=old;max_age=30s                          | the memory sample is stale
          query=old * 2;selector=old;max_age=30s         | the memory sample is stale
          query=by_name / 0;selector=by_name             | the memory sample is infinite
          query=missing                                  | Prometheus has no memory metric
          query=sum(by_name);selector=by_name            | the memory query has no value for the node
          preset=cadvisor;matchers=container="no-limit"  | the memory query has no value for the node
          preset=cadvisor;matchers=container="far-ahead" | the exporter's clock is wrong
          """)
  void eachFaultHasItsReason(String settings, String reason) throws Exception {
    assertThat(read(settings).headroom()).isEqualTo(new Unknown(reason));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          instances=localhost=old-kernel                        | set prometheus.preset to free_and_cached)
          instances=localhost=old-kernel;matchers=node="old-kernel" | set prometheus.preset to free_and_cached)
          instances=localhost=old-exporter                      | set prometheus.preset to node_exporter_old
          instances=localhost=old-both                          | set prometheus.preset to free_and_cached_old
          instances=localhost=modern;preset=node_exporter_old   | set prometheus.preset to node_exporter)
          instances=localhost=modern;matchers=job="other"       | does not pass the matchers
          instances=localhost=nowhere                           | set prometheus.instances
          """)
  void aMissingSeriesGetsTheAdviceThatFits(String settings, String advice) throws Exception {
    assertThat(read("label=node;" + settings).problem()).contains(advice);
  }

  @Test
  void anExportersClockThatIsAheadMakesNoSampleYounger() throws Exception {
    // Stamped 2 s before the scrape, by a clock that is 12 s ahead.
    assertThat(age(read("preset=cadvisor;matchers=container=\"ahead\"")))
        .isGreaterThanOrEqualTo(lag().plusSeconds(14));
  }
}
