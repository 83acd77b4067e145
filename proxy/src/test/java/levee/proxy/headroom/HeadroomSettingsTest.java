package levee.proxy.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadroomSettingsTest {
  /** Reads {@code key=value;key=value} of the {@code prometheus} section. */
  private static PrometheusSettings read(String pairs) {
    Map<String, String> values = new HashMap<>(Map.of("prometheus.url", "prom:9090"));
    for (String pair : pairs.split(";", -1)) {
      String[] sides = pair.split("=", 2);
      values.put("prometheus." + sides[0], sides[1]);
    }
    return ServerSettings.from(Config.of(values)).headroom().prometheus().orElseThrow();
  }

  @Test
  void matchersGoIntoEverySelectorOfAPreset() {
    assertThat(read("preset=free_and_cached;matchers={job=\"n\"}").query())
        .isEqualTo(
            new HeadroomQuery(
                "node_memory_MemFree_bytes{job=\"n\"} + node_memory_Cached_bytes{job=\"n\"}",
                "node_memory_MemFree_bytes{job=\"n\"}"));
  }

  @Test
  void aPlainSelectorDatesItself() {
    assertThat(read("query=free{a=~\"x{2}\"}").query().sampleTimes())
        .isEqualTo("timestamp(free{a=~\"x{2}\"})");
  }

  @Test
  void printsNoSecret() {
    assertThat(read("url=https://me:hunter2@my_prom/x/").toString())
        .contains("https://my_prom/x")
        .doesNotContain("hunter2");
    assertThat(read("bearer_token=hunter2").toString()).doesNotContain("hunter2");
    assertThat(read("headers=X-Token=hunter2").toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          query=a - b                         | set selector
          query=a{x="1"} - b{x="1"}           | set selector
          query=a - b;selector=sum(a)         | write a metric's name
          query=a;preset=cadvisor             | replaces preset
          selector=a                          | goes with query
          preset=cadvisor                     | pick Riak's with matchers
          matchers=job=node                   | such as job="node"
          url=ftp://me:hunter2@prom           | such as http://prometheus:9090
          url=http://prom?token=hunter2       | leave out the part from ?
          url=http://:9090                    | such as http://prometheus:9090
          password=hunter2                    | needs both username and password
          bearer_token_file=missing           | cannot read the file missing
          username=a;password=b;bearer_token=c | not both
          url=https://prom;ca_file=pom.xml    | holds no PEM certificate
          url=https://prom;ca_file=missing    | cannot read the file missing
          ca_file=pom.xml                     | no effect unless
          url=https://prom;cert_file=pom.xml  | needs key_file
          url=https://prom;cert_file=pom.xml;key_file=pom.xml | Both must be PEM
          headers=X-Token: hunter2            | write name=value
          headers=X-Token: hunter2==          | NAME=VALUE
          headers=X-Token=hunter2é            | outside printable ASCII
          headers=X-Token=                    | is empty
          headers=a=1,A=2                     | given twice
          headers=Host=hunter2                | Host is not one that can be set
          headers=authorization=hunter2;bearer_token=a | keep one
          max_age=1s;poll_interval=5s         | at least poll_interval
          """)
  void namesTheFix(String pairs, String advice) {
    assertThatThrownBy(() -> read(pairs))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void needsExactlyOneSource() {
    var neither = Config.of(Map.of());
    var both = Config.of(Map.of("budget", "1GB", "prometheus.url", "prom"));

    assertThatThrownBy(() -> ServerSettings.from(neither).headroom().requireSource())
        .hasMessageContainingAll("--prometheus", "--budget");
    assertThatThrownBy(() -> ServerSettings.from(both)).hasMessageContaining("only one");
  }
}
