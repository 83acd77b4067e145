package levee.proxy.config;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All settings: flags over the environment over the file. There is no schema apart from the code
 * that reads it, so read every key, whether needed or not, then call {@link #rejectUnknownKeys}.
 * For one thread, at start-up.
 */
public final class Config {
  static final String VARIABLE_PREFIX = "LEVEE_";

  /** A flag that was given, such as {@code --node}, and the key that it sets. */
  public record Flag(String name, String key, List<String> values) {}

  /** A key that has been read, with its default and the value given for it, if any. */
  public record Key(String path, @Nullable Object defaultValue, @Nullable Object givenValue) {}

  private final Map<String, Setting> file;
  private final Map<String, String> environment;
  private final Map<String, Setting> flags = new LinkedHashMap<>();
  private final Map<String, Key> read = new LinkedHashMap<>();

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

  public Section root() {
    return new Section(this, "");
  }

  /** Every key read so far, in that order. */
  public List<Key> keys() {
    return List.copyOf(read.values());
  }

  /** Throws for the first key or variable that nothing has read. */
  public void rejectUnknownKeys() {
    UnknownKeys unknown = new UnknownKeys(read.keySet());
    unknown.rejectInFile(file);
    unknown.rejectInEnvironment(environment.keySet());
  }

  /** The topmost layer's setting. A blank variable or key counts as not given. */
  Optional<Setting> find(String path) {
    String variable = variable(path);
    String text = environment.getOrDefault(variable, "");
    Setting lower = text.isBlank() ? file.get(path) : new Setting(variable, List.of(text));
    return Optional.ofNullable(flags.getOrDefault(path, lower)).filter(s -> !s.texts().isEmpty());
  }

  /** What follows {@code prefix} in each of the file's paths that start with it. */
  Set<String> pathsAfter(String prefix) {
    Set<String> rests = new LinkedHashSet<>();
    for (String path : file.keySet()) {
      if (path.startsWith(prefix)) {
        rests.add(path.substring(prefix.length()));
      }
    }
    return rests;
  }

  /** Where a key or a section was written. */
  Optional<String> origin(String path) {
    return find(path)
        .or(() -> pathsAfter(path + ".").stream().findFirst().map(k -> file.get(path + "." + k)))
        .map(Setting::origin);
  }

  void noteRead(String path, @Nullable Object defaultValue, @Nullable Object givenValue) {
    read.put(path, new Key(path, defaultValue, givenValue));
  }

  static String variable(String path) {
    return VARIABLE_PREFIX + path.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]+", "_");
  }
}
