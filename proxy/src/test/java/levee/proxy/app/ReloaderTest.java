package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import levee.proxy.config.Config;
import levee.proxy.metrics.Metrics;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReloaderTest {
  private final Map<String, String> file =
      new HashMap<>(
          Map.of(
              "nodes", "riak1",
              "prometheus.url", "http://prom",
              "ledger.url", "redis://:secret@redis",
              "admin.token", "secret",
              "rules[0].client", "10.0.0.0/8"));
  private final List<ServerSettings> applied = new ArrayList<>();
  private final Metrics metrics = new Metrics();
  private Reloader reloader;

  @BeforeEach
  void start() {
    ServerSettings started = ServerSettings.from(Config.of(file));
    reloader = new Reloader(started, () -> Config.of(file), applied::add, metrics);
  }

  @Test
  void anotherSpellingOfTheSameValuesIsNoChange() {
    file.putAll(Map.of("threshold", "90%", "nodes", "riak1:8087"));

    assertThat(reloader.reload()).isEqualTo("reloaded: nothing to apply");
  }

  @Test
  void namesWhatNeedsARestartUntilThereIsOne() {
    file.putAll(Map.of("mode", "observe", "scans.fold", "0", "admin.token", "new"));
    file.remove("rules[0].client");

    assertThat(reloader.reload())
        .isEqualTo(
            "reloaded: applied mode, rules, scans.fold; a restart is needed for admin.token");
    assertThat(applied.get(0).queries().observing()).isTrue();
    assertThat(reloader.reload())
        .isEqualTo("reloaded: nothing to apply; a restart is needed for admin.token");
  }

  @Test
  void certificatesApplyOnlyToWhatTheServerWasStartedWith() {
    file.putAll(Map.of("nodes", "riak2", "admission.workers", "5", "prometheus.label", "host"));
    file.putAll(Map.of("security.cert_file", "c", "security.key_file", "k"));
    file.putAll(Map.of("security.user", "u", "security.password", "p"));

    assertThat(reloader.reload())
        .startsWith(
            "reloaded: applied admission.workers, nodes, prometheus.label; a restart is needed for security.cert_file");
  }

  @Test
  void aValueThatTheSqlParserWouldRejectAppliesNothing() {
    file.put("limits.sql_nesting", "500");

    assertThat(reloader.reload()).endsWith("limits.sql_nesting: must be from 1 to 400");
    assertThat(applied).isEmpty();
  }

  @Test
  void anUnforeseenFailureIsSurvivedAndQuotesNothing() {
    ServerSettings started = ServerSettings.from(Config.of(file));
    Supplier<Config> failing =
        () -> {
          throw new StackOverflowError("secret");
        };

    assertThat(new Reloader(started, failing, applied::add, new Metrics()).reload())
        .startsWith("not reloaded")
        .doesNotContain("secret");
  }

  @Test
  void aFileCaughtHalfWrittenAppliesNothing() {
    Map<String, String> whole = Map.copyOf(file);
    file.clear();

    assertThat(reloader.reload()).startsWith("not reloaded");
    assertThat(applied).isEmpty();
    assertThat(metrics.scrape()).contains("levee_config_last_reload_successful 0.0");

    file.putAll(whole);
    reloader.reload();
    assertThat(metrics.scrape()).contains("levee_config_last_reload_successful 1.0");
  }
}
