package levee.proxy.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import levee.proxy.app.ServerSettings;
import levee.proxy.plan.QuerySettings.Mode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ConfigTest {
  private record Prometheus(
      Optional<String> url, @Range(min = "1ms") Duration maxAge, Map<String, String> instances) {}

  private record TableRule(Optional<String> table) {}

  private record Keys(
      List<HostPort> nodes,
      @Share double threshold,
      Mode mode,
      boolean transcode,
      Prometheus prometheus,
      List<TableRule> rules) {}

  private record Settings(
      List<HostPort> nodes,
      double threshold,
      Mode mode,
      boolean transcode,
      String url,
      Duration maxAge,
      Map<String, String> instances,
      List<String> tables) {}

  private static final Settings DEFAULTS =
      new Settings(
          List.of(), 0.9, Mode.ENFORCE, true, "", Duration.ofSeconds(150), Map.of(), List.of());

  private static final String FULL =
      """
      # Zürich
      nodes:
        - riak1
        - "[::1]:10017"
      threshold: 80%
      mode: Observe
      transcode: no
      prometheus:
        url: http://prom:9090
        max_age: 90 s
        instances:
          10.0.0.1:8087: riak1:9100
      rules:
        - table: no
        - table: 010
      """;

  @TempDir Path folder;

  private static Settings read(Config config) {
    Keys keys = config.bind(Keys.class);
    return new Settings(
        keys.nodes(),
        keys.threshold(),
        keys.mode(),
        keys.transcode(),
        keys.prometheus().url().orElse(""),
        keys.prometheus().maxAge(),
        keys.prometheus().instances(),
        keys.rules().stream().map(rule -> rule.table().orElse("")).toList());
  }

  private Settings load(byte[] file, Map<String, String> environment, String... flags)
      throws IOException {
    Path path = Files.write(folder.resolve("levee.yaml"), file);
    ConfigFlags parsed = new ConfigFlags();
    String arguments = String.join("\n", flags) + "\n--config\n" + path;
    new CommandLine(parsed).parseArgs(arguments.strip().split("\n"));
    return read(parsed.load(environment));
  }

  private Settings load(String yaml) throws IOException {
    return load(yaml.getBytes(UTF_8), Map.of());
  }

  @Test
  void readsEachKindOfValueWithoutYamlsGuesses() throws IOException {
    assertThat(load(FULL))
        .isEqualTo(
            new Settings(
                List.of(new HostPort("riak1", 8087), new HostPort("::1", 10017)),
                0.8,
                Mode.OBSERVE,
                false,
                "http://prom:9090",
                Duration.ofSeconds(90),
                Map.of("10.0.0.1:8087", "riak1:9100"),
                List.of("no", "010")));
  }

  @Test
  void readsFilesAsWindowsSavesThem() throws IOException {
    String windows = FULL.replace("\n", "\r\n");

    assertThat(load("\uFEFF" + windows)).isEqualTo(load(FULL));
    assertThat(load(windows.getBytes(UTF_16), Map.of())).isEqualTo(load(FULL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing\n", "---\n", "prometheus:\nrules: []\nmode:\nnodes: ~\n"})
  void blankMeansDefault(String yaml) throws IOException {
    assertThat(load(yaml)).isEqualTo(DEFAULTS);
  }

  @Test
  void takesDottedKeysAndMerges() throws IOException {
    Settings settings = load("prometheus.url: x\nrules:\n- &first {table: a}\n- <<: *first\n");

    assertThat(settings.url()).isEqualTo("x");
    assertThat(settings.tables()).containsExactly("a", "a");
  }

  @Test
  void flagsOverrideVariablesWhichOverrideTheFile() throws IOException {
    Map<String, String> environment =
        Map.of(
            "LEVEE_THRESHOLD", "0.5",
            "LEVEE_PROMETHEUS_MAX_AGE", "5s",
            "LEVEE_NODES", "a, b:1",
            "LEVEE_MODE", "");

    Settings settings = load(FULL.getBytes(UTF_8), environment, "--threshold", "0.25");

    assertThat(settings.threshold()).isEqualTo(0.25);
    assertThat(settings.maxAge()).hasSeconds(5);
    assertThat(settings.nodes()).containsExactly(new HostPort("a", 8087), new HostPort("b", 1));
    assertThat(settings.mode()).isEqualTo(Mode.OBSERVE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mode: observe;treshold: 1          | :2: unknown key treshold; did you mean threshold?
          node: riak1                        | :1: unknown key node; did you mean nodes?
          prometheus:;  maxAge: 2s           | :2: unknown key prometheus.maxAge; did you mean prometheus.max_age?
          prometheus:;max_age: 2s            | :2: unknown key max_age; did you mean prometheus.max_age? Check the indentation
          prometheus: http://prom            | :1: unknown key prometheus; it is a section: write indented 'key: value' lines, as for prometheus.url
          prometheus:;  colour: red          | :2: unknown key prometheus.colour; the keys of prometheus are url, max_age, instances
          nodes:;- host: a                   | :2: unknown key nodes[0].host; nodes[0] takes a value, not keys
          rules:;- tabel: a                  | :2: unknown key rules[0].tabel; did you mean rules[0].table?
          rules:;  table: a                  | :2: rules: write a list
          mode: observe;mode: enforce        | :2: mode is already set on line 1
          mode: observe;---;mode: enforce    | :3: mode is already set on line 1
          mode: watch                        | :1: mode: cannot use 'watch': write one of enforce, observe
          mode: [observe, enforce]           | :1: mode: takes one value
          threshold: 90                      | :1: threshold: cannot use '90': it must be above 0 and at most 1
          prometheus:;  max_age: 30          | :2: prometheus.max_age: cannot use '30': add a unit
          prometheus:;  max_age: 0           | :2: prometheus.max_age: must be at least 1ms
          nodes: 8087                        | :1: nodes: cannot use '8087': write HOST:PORT
          nodes:;- [::1]:8087                | :2: an IPv6 address needs quotes
          prometheus:;\turl: x               | :2: YAML does not allow a tab here
          mode: "observe;threshold: 1;       | :1: not valid YAML
          mode: *secret                      | :1: a value that starts with * needs quotes
          prometheus:;\u00a0\u00a0url: x               | :2: a no-break space
          mode=observe                       | :1: expected lines of the form 'key: value'
          a: &a {b: *a}                      | :1: nested too deeply
          """)
  void namesTheLineAndTheFix(String lines, String message) {
    assertThatThrownBy(() -> load(lines.replace(';', '\n')))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(folder.resolve("levee.yaml") + message)
        .hasMessageNotContaining("\n");
  }

  @Test
  void namesTheFlagOrTheVariable() {
    byte[] empty = new byte[0];

    assertThatThrownBy(() -> load(empty, Map.of(), "--transcode", "maybe"))
        .hasMessage("--transcode: cannot use 'maybe': write on or off");
    assertThatThrownBy(() -> load(empty, Map.of("LEVEE_THRESHOLD", "high")))
        .hasMessageStartingWith("LEVEE_THRESHOLD: cannot use 'high'");
    assertThatThrownBy(() -> load(empty, Map.of("LEVEE_TRESHOLD", "1")))
        .hasMessage("unknown variable LEVEE_TRESHOLD; did you mean LEVEE_THRESHOLD?");
    assertThatThrownBy(() -> load(empty, Map.of("LEVEE_PROMETHEUS", "http://prom")))
        .hasMessageEndingWith("did you mean LEVEE_PROMETHEUS_URL?");
  }

  @Test
  void toleratesTheVariablesThatKubernetesAdds() throws IOException {
    Map<String, String> environment =
        Map.of("LEVEE_PORT", "tcp://10.0.0.1:8087", "LEVEE_SERVICE_HOST", "10.0.0.1");

    assertThat(load(new byte[0], environment)).isEqualTo(DEFAULTS);
  }

  @Test
  void namesWhyAFileCannotBeRead() {
    assertThatThrownBy(() -> Config.load(folder.resolve("gone"), Map.of(), List.of()))
        .hasMessageEndingWith("gone: no such file");
    assertThatThrownBy(() -> Config.load(folder, Map.of(), List.of()))
        .hasMessageContainingAll("cannot read", "directory");
    assertThatThrownBy(() -> load(FULL.getBytes(ISO_8859_1), Map.of()))
        .hasMessageEndingWith("save it as UTF-8");
  }

  @Test
  void aMappingsOwnKeyOverridesAMergedOneAndAValueMayBeAnAlias() throws IOException {
    String yaml = "rules:\n- &a {table: &t a}\n- {table: b, <<: *a}\n- <<: [*a, *a]\n- table: *t\n";

    assertThat(load(yaml).tables()).containsExactly("a", "b", "a", "a");
  }

  @Test
  void aMappingMayBeAListOfPairs() throws IOException {
    assertThat(
            load(new byte[0], Map.of("LEVEE_PROMETHEUS_INSTANCES", "a.b=c:1, d = e")).instances())
        .isEqualTo(Map.of("a.b", "c:1", "d", "e"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nodes: [a, a:8087]                        | :1: nodes: a:8087 is listed twice
          limits:;  sql_nesting: 500                | :2: limits.sql_nesting: must be from 1 to 400
          limits.sql_terms: 3001                    | :1: limits.sql_terms: must be from 1 to 3000
          limits.frame_size: 5GB                    | :1: limits.frame_size: must be from 1 byte to 1GiB
          scans.fold: 1e10                          | :1: scans.fold: must be at most 2147483647
          scans.fold: -1                            | :1: scans.fold: must be at least 0
          max_wait: 100000d                         | :1: max_wait: must be at most 36500d
          rows.memory: 1kB                          | :1: rows.memory: must be at least 1MB
          rows.plausible_per_second_by_table.t: 0   | :1: rows.plausible_per_second_by_table.t: must be a number of rows above 0
          rules:;- table: a;- client: [10.0.0.1, x] | :3: rules[1].client: cannot use 'x'
          rules:;- threshold: 2                     | :2: rules[0].threshold: cannot use '2'
          mode: observe;security.user: a            | :2: security.cert_file: is needed
          admin: {token: a, token_file: b}          | :1: admin.token: set this or token_file, not both
          spool:;  quota: 9GB;  max_result: 3GB     | :3: spool.max_result: must be from 0 to 2GB
          """)
  void namesTheLineOfAValueThatTheServerCannotUse(String lines, String message) throws IOException {
    Path file = Files.writeString(folder.resolve("levee.yaml"), lines.replace(';', '\n'));

    assertThatThrownBy(() -> ServerSettings.from(Config.load(file, Map.of(), List.of())))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(file + message);
  }

  @Test
  void aKeyThatIsNotGivenHasItsDefaultAndAnAddressItsDefaultPort() {
    ServerSettings settings =
        ServerSettings.from(Config.of(Map.of("threshold", "0.5", "admin.address", "localhost")));

    assertThat(settings.queries().threshold()).isEqualTo(0.5);
    assertThat(settings.prometheus().maxAge()).hasSeconds(150);
    assertThat(settings.admin().address()).isEqualTo(new HostPort("localhost", 8088));
  }
}
