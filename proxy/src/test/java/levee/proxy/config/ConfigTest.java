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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ConfigTest {
  private enum Mode {
    ENFORCE,
    OBSERVE
  }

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
          List.of(), 0.9, Mode.ENFORCE, true, "", Duration.ofMinutes(2), Map.of(), List.of());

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
    Section root = config.root();
    Section prometheus = root.section("prometheus");
    Settings settings =
        new Settings(
            root.addresses("nodes", 8087),
            root.fraction("threshold", 0.9),
            root.choice("mode", Mode.ENFORCE),
            root.onOff("transcode", true),
            prometheus.text("url", ""),
            prometheus.positiveDuration("max_age", Duration.ofMinutes(2)),
            prometheus.mapping("instances"),
            root.sections("rules").stream().map(rule -> rule.text("table", "")).toList());
    config.rejectUnknownKeys();
    return settings;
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
          nodes: [a, a:8087]                 | :1: nodes: a:8087 is listed twice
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
  void listsTheKeysReadWithTheirDefaults() {
    Config config = Config.of(Map.of("threshold", "0.5"));

    read(config);

    assertThat(config.keys())
        .contains(
            new Config.Key("threshold", 0.9, 0.5),
            new Config.Key("prometheus.max_age", Duration.ofMinutes(2), null));
  }
}
