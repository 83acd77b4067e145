package levee.proxy.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keys under one path. Each reader gives the default for a key that is not set, and throws a
 * {@link ConfigException} that names the line, flag or variable of a bad value. Sizes, durations
 * and numbers are never negative.
 */
public final class Section {
  private final Config config;
  private final String prefix;

  Section(Config config, String prefix) {
    this.config = config;
    this.prefix = prefix;
  }

  /** A nested section, empty if absent. */
  public Section section(String key) {
    return new Section(config, prefix + key + ".");
  }

  /** A list of sections, empty if absent. */
  public List<Section> sections(String key) {
    String path = prefix + key;
    if (config.find(path).isPresent() || !config.pathsAfter(path + ".").isEmpty()) {
      throw invalid(key, "write a list in the file, each item starting with '- key: value'");
    }
    config.noteRead(path, null, null);
    List<Section> items = new ArrayList<>();
    while (!config.pathsAfter(path + "[" + items.size() + "].").isEmpty()) {
      items.add(section(key + "[" + items.size() + "]"));
    }
    return items;
  }

  /** Bytes. */
  public long size(String key, long defaultBytes) {
    return value(key, defaultBytes, Values::size);
  }

  public Optional<Long> optionalSize(String key) {
    return optional(key, Values::size);
  }

  public Duration duration(String key, Duration defaultValue) {
    return value(key, defaultValue, Values::duration);
  }

  /** A duration that may not be zero, such as a period. */
  public Duration positiveDuration(String key, Duration defaultValue) {
    Duration value = duration(key, defaultValue);
    require(key, value.toMillis() > 0, "must be at least 1ms");
    return value;
  }

  public int integer(String key, int defaultValue) {
    return integer(key, defaultValue, 0, Integer.MAX_VALUE);
  }

  public int integer(String key, int defaultValue, int min, int max) {
    return value(key, defaultValue, text -> (int) between(Values.wholeNumber(text), min, max));
  }

  /** A whole number that may pass the range of an int, such as rows. */
  public long count(String key, long defaultValue) {
    return value(key, defaultValue, Section::parseCount);
  }

  public Optional<Long> optionalCount(String key) {
    return optional(key, Section::parseCount);
  }

  public double number(String key, double defaultValue) {
    double value = value(key, defaultValue, Values::number);
    require(key, value >= 0, "must not be negative");
    return value;
  }

  /** Above 0 and at most 1, written as {@code 0.9} or {@code 90%}. */
  public double fraction(String key, double defaultValue) {
    return value(key, defaultValue, Section::parseFraction);
  }

  public Optional<Double> optionalFraction(String key) {
    return optional(key, Section::parseFraction);
  }

  public boolean onOff(String key, boolean defaultValue) {
    return value(key, defaultValue, Values::onOff);
  }

  public <E extends Enum<E>> E choice(String key, E defaultValue) {
    return value(key, defaultValue, text -> Values.choice(text, defaultValue.getDeclaringClass()));
  }

  public <E extends Enum<E>> Optional<E> optionalChoice(String key, Class<E> type) {
    return optional(key, text -> Values.choice(text, type));
  }

  public String text(String key, String defaultValue) {
    return value(key, defaultValue, text -> text);
  }

  public Optional<String> optionalText(String key) {
    return optional(key, text -> text);
  }

  /** Relative to the working directory. */
  public Optional<Path> optionalPath(String key) {
    return optional(key, Section::parsePath);
  }

  /** Given as {@code key}, best through its variable, or in the file named by {@code key_file}. */
  public Optional<Secret> secret(String key) {
    String fileKey = key + "_file";
    Optional<Secret> given = optional(key, Secret::of);
    Optional<Path> file = optionalPath(fileKey);
    if (file.isEmpty()) {
      return given;
    }
    require(key, given.isEmpty(), "set this or " + fileKey + ", not both");
    require(
        fileKey,
        Files.isRegularFile(file.get()) && Files.isReadable(file.get()),
        "cannot read the file " + file.get());
    return file.map(Secret::in);
  }

  /** An address to listen on. Without a port, it has the default's. */
  public HostPort address(String key, HostPort defaultValue) {
    return value(key, defaultValue, text -> HostPort.parse(text, defaultValue.port()));
  }

  /** Addresses to connect to: each has a host and a port, and none is repeated. */
  public List<HostPort> addresses(String key, int defaultPort) {
    List<HostPort> addresses = list(key, text -> parsePeer(text, defaultPort));
    for (HostPort address : addresses) {
      require(
          key,
          addresses.indexOf(address) == addresses.lastIndexOf(address),
          address + " is listed twice");
    }
    return addresses;
  }

  /** A YAML list, a repeated flag, or items between commas. Empty if absent. */
  public <T> List<T> list(String key, Function<String, T> parser) {
    List<T> items =
        config.find(prefix + key).stream()
            .flatMap(setting -> setting.texts().stream())
            .flatMap(text -> Arrays.stream(text.split(",")))
            .filter(text -> !text.isBlank())
            .map(text -> parse(key, text.strip(), parser))
            .toList();
    config.noteRead(prefix + key, null, items.isEmpty() ? null : items);
    return items;
  }

  /** Keys of the operator's choosing: a YAML mapping, or a list of {@code name=value}. */
  public Map<String, String> mapping(String key) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (String name : config.pathsAfter(prefix + key + ".")) {
      section(key).optionalText(name).ifPresent(value -> entries.put(name, value));
    }
    list(key, Section::parseEntry).forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return entries;
  }

  /**
   * A value of any type.
   *
   * @param parser throws an {@link IllegalArgumentException} that says how to write the value
   */
  public <T> T value(String key, T defaultValue, Function<String, T> parser) {
    return read(key, defaultValue, parser).orElse(defaultValue);
  }

  /** As {@link #value}, for a key with no default. */
  public <T> Optional<T> optional(String key, Function<String, T> parser) {
    return read(key, null, parser);
  }

  /** Throws {@link #invalid} unless the condition holds. */
  public void require(String key, boolean condition, String problem) {
    if (!condition) {
      throw invalid(key, problem);
    }
  }

  /** An error about a key, placed where the key, or else its section, was written. */
  public ConfigException invalid(String key, String problem) {
    String path = prefix + key;
    String origin =
        config
            .origin(path)
            .or(() -> config.origin(prefix.replaceFirst("\\.$", "")))
            .map(place -> place + ": ")
            .orElse("");
    boolean originNamesKey = origin.startsWith("--") || origin.startsWith(Config.VARIABLE_PREFIX);
    return new ConfigException(origin + (originNamesKey ? "" : path + ": ") + problem);
  }

  private <T> Optional<T> read(String key, @Nullable T defaultValue, Function<String, T> parser) {
    Optional<List<String>> texts = config.find(prefix + key).map(Setting::texts);
    require(key, texts.map(List::size).orElse(1) == 1, "takes one value, not a list");
    Optional<T> value = texts.map(given -> parse(key, given.get(0).strip(), parser));
    config.noteRead(prefix + key, defaultValue, value.orElse(null));
    return value;
  }

  private <T> T parse(String key, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      String shown =
          text.replaceAll("(?s)^(\\w+://)?.*@", "$1***@")
              .replaceAll("\\?\\w+=.*", "?...")
              .replaceAll("\\s+", " ");
      throw invalid(key, "cannot use '" + shown + "': " + e.getMessage());
    }
  }

  private static long between(long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          value < min ? "it must be at least " + min : "it must be at most " + max);
    }
    return value;
  }

  private static long parseCount(String text) {
    return between(Values.wholeNumber(text), 0, Long.MAX_VALUE);
  }

  private static double parseFraction(String text) {
    double value = Values.number(text);
    if (value <= 0 || value > 1) {
      throw new IllegalArgumentException("it must be above 0 and at most 1, such as 0.9 or 90%");
    }
    return value;
  }

  private static Path parsePath(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("write a path");
    }
    // A shell expands ~ in a flag, but nothing does in a file.
    return text.startsWith("~/")
        ? Path.of(System.getProperty("user.home"), text.substring(2))
        : Path.of(text);
  }

  private static HostPort parsePeer(String text, int defaultPort) {
    HostPort address = HostPort.parse(text, defaultPort);
    if (address.host().isEmpty() || address.port() == 0) {
      throw new IllegalArgumentException("write HOST:PORT, such as 127.0.0.1:" + defaultPort);
    }
    return address;
  }

  private static Map.Entry<String, String> parseEntry(String text) {
    String[] sides = text.split("=", 2);
    if (sides.length < 2) {
      throw new IllegalArgumentException("write name=value");
    }
    return Map.entry(sides[0].strip(), sides[1].strip());
  }
}
