package levee.proxy.config;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The layers of settings: flags over the environment over the file over the defaults. */
public final class Config {
  static final String VARIABLE_PREFIX = "LEVEE_";

  /** A flag that was given, such as {@code --node}, and the key that it sets. */
  public record Flag(String name, String key, List<String> values) {}

  private final Map<String, Setting> defaults = YamlFile.readDefaults();
  private final Map<String, Setting> file;
  private final Map<String, String> environment;
  private final Map<String, Setting> flags = new LinkedHashMap<>();

  private Config(Map<String, Setting> file, Map<String, String> environment, List<Flag> flags) {
    this.file = file;
    this.environment = environment;
    flags.forEach(flag -> this.flags.put(flag.key(), new Setting(flag.name(), flag.values())));
  }

  public static Config load(
      @Nullable Path file, Map<String, String> environment, List<Flag> flags) {
    return new Config(file == null ? Map.of() : YamlFile.read(file), environment, flags);
  }

  /** Settings given in code, by path: {@code Map.of("prometheus.url", url)}. */
  public static Config of(Map<String, String> values) {
    Map<String, Setting> settings = new LinkedHashMap<>();
    values.forEach((path, text) -> settings.put(path, new Setting("settings", List.of(text))));
    return new Config(settings, Map.of(), List.of());
  }

  /** Binds every setting, and rejects a key or a variable that the record has no place for. */
  public <T extends Record> T bind(Class<T> type) {
    KeyTree tree = new KeyTree(this, type);
    UnknownKeys unknown = new UnknownKeys(tree.keys());
    unknown.rejectInFile(file);
    unknown.rejectInEnvironment(environment.keySet());
    return Binder.bind(tree.root(), type, this);
  }

  /** Binds the settings that the record has a place for, and ignores the others. */
  public <T extends Record> T bindPart(Class<T> type) {
    return Binder.bind(new KeyTree(this, type).root(), type, this);
  }

  /** The topmost layer's setting, defaults aside. A blank variable or key counts as not given. */
  Optional<Setting> given(String path) {
    String variable = variable(path);
    String text = environment.getOrDefault(variable, "");
    Setting lower = text.isBlank() ? file.get(path) : new Setting(variable, List.of(text));
    return Optional.ofNullable(flags.getOrDefault(path, lower)).filter(s -> !s.texts().isEmpty());
  }

  List<String> defaultTexts(String path) {
    return Optional.ofNullable(defaults.get(path)).map(Setting::texts).orElse(List.of());
  }

  /** What follows {@code prefix} in each of the file's paths that start with it. */
  Stream<String> pathsAfter(String prefix) {
    return file.keySet().stream()
        .filter(path -> path.startsWith(prefix))
        .map(path -> path.substring(prefix.length()));
  }

  /** An error about a key, placed where the key, or else its section, was written. */
  ConfigException invalid(String path, String problem) {
    String section = path.substring(0, Math.max(0, path.lastIndexOf('.')));
    String origin = origin(path).or(() -> origin(section)).map(place -> place + ": ").orElse("");
    boolean originNamesKey = origin.startsWith("--") || origin.startsWith(VARIABLE_PREFIX);
    return new ConfigException(origin + (originNamesKey ? "" : path + ": ") + problem);
  }

  private Optional<String> origin(String path) {
    return given(path)
        .or(() -> pathsAfter(path + ".").findFirst().map(key -> file.get(path + "." + key)))
        .map(Setting::origin);
  }

  static String variable(String path) {
    return VARIABLE_PREFIX + path.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]+", "_");
  }
}
