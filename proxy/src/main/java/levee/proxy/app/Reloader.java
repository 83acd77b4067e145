package levee.proxy.app;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import levee.proxy.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings again, and applies them only if all of them are good. */
public final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  /** The keys and sections that {@link Levee#reload} applies. */
  private static final Set<String> LIVE =
      Set.of(
          "mode",
          "threshold",
          "transcode",
          "oversized",
          "max_wait",
          "limits.quanta",
          "rules",
          "scans");

  private final Supplier<Config> source;
  private final Consumer<ServerSettings> server;
  private final Map<String, Object> atStart;
  private Map<String, Object> lastGood;
  private volatile boolean succeeded = true;

  /** {@code started} is what the server's settings were read from. */
  public Reloader(
      Config started, Supplier<Config> source, Consumer<ServerSettings> server, Metrics metrics) {
    this.source = source;
    this.server = server;
    this.atStart = values(started);
    this.lastGood = atStart;
    metrics.gauge(
        "levee_config_last_reload_successful",
        "0 if the settings were rejected when last reloaded, else 1.",
        () -> succeeded ? 1 : 0);
  }

  /** Logs the outcome, and returns that line. It names keys but no values: some are secret. */
  public synchronized String reload() {
    Config config;
    ServerSettings settings;
    try {
      config = source.get();
      settings = ServerSettings.from(config);
      settings.requireComplete();
    } catch (ConfigException e) {
      succeeded = false;
      String outcome = "not reloaded, and the last good settings stay: " + e.getMessage();
      LOG.error(outcome);
      return outcome;
    }
    server.accept(settings);
    Map<String, Object> now = values(config);
    List<String> applied = changed(lastGood, now).filter(Reloader::isLive).toList();
    List<String> pending = changed(atStart, now).filter(key -> !isLive(key)).toList();
    lastGood = now;
    succeeded = true;
    String outcome =
        "reloaded: "
            + (applied.isEmpty() ? "nothing to apply" : "applied " + String.join(", ", applied))
            + (pending.isEmpty() ? "" : "; a restart is needed for " + String.join(", ", pending));
    LOG.info(outcome);
    return outcome;
  }

  private static Map<String, Object> values(Config config) {
    Map<String, Object> values = new HashMap<>();
    for (Config.Key key : config.keys()) {
      Object value = key.givenValue() != null ? key.givenValue() : key.defaultValue();
      if (value != null) {
        values.put(key.path(), value);
      }
    }
    return values;
  }

  private static Stream<String> changed(Map<String, Object> before, Map<String, Object> after) {
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .filter(key -> !Objects.equals(before.get(key), after.get(key)))
        .map(key -> key.replaceFirst("\\[.*", ""))
        .distinct()
        .sorted();
  }

  private static boolean isLive(String key) {
    return LIVE.contains(key) || LIVE.contains(key.replaceFirst("\\..*", ""));
  }
}
