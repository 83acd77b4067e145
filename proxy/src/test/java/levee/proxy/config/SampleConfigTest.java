package levee.proxy.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import levee.proxy.app.ServerSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Holds the sample configuration, the flags and the docs' examples to the code. */
class SampleConfigTest {
  private static final Path SAMPLE = Path.of("../config/levee.yaml");
  private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");

  @TempDir Path folder;

  private static Config load(Path file) {
    return Config.load(file, Map.of(), List.of());
  }

  @Test
  void theSampleSetsEachDefaultAndNothingElse() {
    assertThat(changedFromDefaults(load(SAMPLE)))
        .as("keys whose value in config/levee.yaml is not the default")
        .isEmpty();
  }

  @Test
  void theReleasedSampleStillLoadsAndTrustsNoCount() {
    Config released = load(Path.of("src/test/resources/levee/proxy/config/released-sample.yaml"));

    assertThat(changedFromDefaults(released))
        .containsExactlyInAnyOrder("spool.max_result", "spool.send_timeout");
    assertThat(ServerSettings.from(released).rows().trustCounts()).isFalse();
  }

  private static List<String> changedFromDefaults(Config config) {
    return ChangedKeys.between(
        ServerSettings.from(Config.of(Map.of())), ServerSettings.from(config));
  }

  @Test
  void theHelpQuotesTheDefaults() {
    ServerSettings defaults = ServerSettings.from(Config.of(Map.of()));

    assertThat(new CommandLine(new ConfigFlags()).getUsageMessage().replaceAll("\\s+", ""))
        .contains(
            "Default:port" + defaults.listen().port(),
            "Default:" + defaults.admin().address(),
            "Default:" + defaults.threshold(),
            "Default:" + defaults.mode().name().toLowerCase(Locale.ROOT));
  }

  @Test
  void theSampleShowsEveryKeyAndNoOther() throws IOException {
    // An example is commented out with no space after the #; prose has one.
    String uncommented = Files.readString(SAMPLE).replaceAll("(?m)^( *)#(?=\\S|  )", "$1");
    Path file = Files.writeString(folder.resolve("all.yaml"), uncommented);
    List<String> shown =
        YamlFile.read(file).keySet().stream()
            .map(key -> key.replaceAll("\\[\\d+]", "[0]"))
            .toList();
    Set<String> read =
        new KeyTree(Config.of(Map.of("rules[0].table", "t")), ServerSettings.class).keys();

    assertThat(read)
        .filteredOn(key -> shown.stream().noneMatch(path -> isUnder(path, key)))
        .as("keys missing from config/levee.yaml")
        .isEmpty();
    assertThat(shown)
        .filteredOn(path -> read.stream().noneMatch(key -> isOwnedBy(path, key)))
        .as("keys of config/levee.yaml that nothing reads")
        .isEmpty();
  }

  private static boolean isUnder(String path, String key) {
    return isOwnedBy(path, key) || path.startsWith(key + "[");
  }

  private static boolean isOwnedBy(String path, String key) {
    return path.equals(key) || path.startsWith(key + ".");
  }

  @Test
  void everyFlagSetsAKeyThatIsRead() {
    String arguments =
        "--node a --prometheus b --listen :1 --admin :2 --state-dir c --threshold 0.5"
            + " --mode observe --transcode off --oversized slice";
    ConfigFlags flags = CommandLine.populateCommand(new ConfigFlags(), arguments.split(" "));

    assertThat(changedFromDefaults(flags.load(Map.of())))
        .containsExactlyInAnyOrder(
            "nodes",
            "prometheus.url",
            "listen",
            "admin.address",
            "state_dir",
            "threshold",
            "mode",
            "transcode",
            "oversized");
  }

  @Test
  void theComposeFilePublishesOnLoopbackAndAdvertisesWhatItPublishes() {
    Map<String, List<String>> compose = new HashMap<>();
    YamlFile.read(Path.of("../deploy/docker/compose.yaml"))
        .forEach(
            (path, setting) ->
                compose.put(
                    path,
                    setting.texts().stream()
                        .map(text -> text.replaceAll("\\$\\{\\w+:-(.*?)}", "$1"))
                        .toList()));
    String advertised = compose.get("services.levee.environment.LEVEE_ADVERTISE").get(0);

    assertThat(compose.entrySet())
        .filteredOn(entry -> entry.getKey().endsWith(".ports"))
        .flatMap(Map.Entry::getValue)
        .contains(advertised + ":8087")
        .allMatch(port -> port.startsWith("127.0.0.1:"));
  }

  @Test
  void everyYamlExampleInTheDocsLoads() throws IOException {
    List<String> examples = new ArrayList<>();
    examples.add(Files.readString(Path.of("../deploy/kubernetes/settings.yaml")));
    List<Path> pages = new ArrayList<>(List.of(Path.of("../README.md")));
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
    }
    for (Path page : pages.stream().filter(Files::exists).toList()) {
      YAML_BLOCK.matcher(Files.readString(page)).results().forEach(b -> examples.add(b.group(1)));
    }
    Path secret = Files.writeString(folder.resolve("secret"), "secret");

    assertThat(examples).hasSizeGreaterThan(1);
    for (String example : examples) {
      String local =
          example.replaceAll(
              "(?<=(password|token)_file: )\\S+", Matcher.quoteReplacement(secret.toString()));
      Path file = Files.writeString(folder.resolve("example.yaml"), local);
      assertThatCode(() -> ServerSettings.from(load(file)))
          .as("%s", example)
          .doesNotThrowAnyException();
    }
  }
}
