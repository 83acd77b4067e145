package levee.proxy.app;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import levee.proxy.config.ChangedKeys;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import levee.proxy.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings again, and applies them only if all of them are good. */
final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  private final Supplier<Config> source;
  private final Consumer<ServerSettings> server;
  private final ServerSettings atStart;
  private ServerSettings lastGood;
  private volatile boolean succeeded = true;

  Reloader(
      ServerSettings atStart,
      Supplier<Config> source,
      Consumer<ServerSettings> server,
      Metrics metrics) {
    this.source = source;
    this.server = server;
    this.atStart = atStart;
    this.lastGood = atStart;
    metrics.gauge(
        "levee_config_last_reload_successful",
        "0 if the settings were rejected when last reloaded, else 1.",
        () -> succeeded ? 1 : 0);
  }

  /** Logs the outcome, and returns that line. It names keys but no values: some are secret. */
  synchronized String reload() {
    try {
      String outcome = apply(ServerSettings.from(source.get()));
      succeeded = true;
      LOG.info(outcome);
      return outcome;
    } catch (ConfigException e) {
      return reject(String.valueOf(e.getMessage()));
    } catch (RuntimeException | Error e) {
      // The server is sound whatever went wrong here. An unforeseen message may quote a secret.
      LOG.debug("the reload failed", e);
      return reject(e.getClass().getName() + "; the debug log has the stack trace");
    }
  }

  private String apply(ServerSettings settings) {
    settings.requireComplete();
    Predicate<String> live = key -> LiveKeys.isLive(key, atStart, settings);
    List<String> applied = ChangedKeys.between(lastGood, settings).stream().filter(live).toList();
    List<String> pending =
        ChangedKeys.between(atStart, settings).stream().filter(live.negate()).toList();
    server.accept(settings);
    lastGood = settings;
    return "reloaded: "
        + (applied.isEmpty() ? "nothing to apply" : "applied " + String.join(", ", applied))
        + (pending.isEmpty() ? "" : "; a restart is needed for " + String.join(", ", pending));
  }

  private String reject(String reason) {
    succeeded = false;
    String outcome = "not reloaded, and the last good settings stay: " + reason;
    LOG.error(outcome);
    return outcome;
  }
}
