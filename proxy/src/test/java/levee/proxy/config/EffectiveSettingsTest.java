package levee.proxy.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.proxy.admin.Json;
import levee.proxy.app.ServerSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EffectiveSettingsTest {
  @TempDir Path folder;

  private static JsonNode json(ServerSettings settings) {
    return Json.MAPPER.valueToTree(EffectiveSettings.of(settings));
  }

  @Test
  void theyLoadAgainAsTheSameSettings() throws IOException {
    ServerSettings settings =
        ServerSettings.from(
            Config.of(
                Map.of(
                    "nodes", "a,[::1]:7",
                    "prometheus.url", "prom:9090/x",
                    "prometheus.matchers", "job=\"n\"",
                    "prometheus.instances", "a=b:9100",
                    "max_wait", "1m0.25s",
                    "ledger.url", "rediss://cache/2",
                    "admin.token_file", Files.writeString(folder.resolve("t"), "t").toString(),
                    "rules[0].client", "10.0.0.0/8",
                    "rules[0].priority", "low")));
    Path file = Files.writeString(folder.resolve("levee.yaml"), json(settings).toString());

    assertThat(ServerSettings.from(Config.load(file, Map.of(), List.of()))).isEqualTo(settings);
  }

  @Test
  void noSecretIsShownWhereverItWasGiven() {
    Map<String, String> inKeys = new HashMap<>();
    for (String key : new KeyTree(Config.of(Map.of()), ServerSettings.class).keys()) {
      if (key.matches(".*(\\.password|\\.token)")) {
        inKeys.put(key, "hunter2");
      }
    }
    inKeys.putAll(
        Map.of(
            "prometheus.username", "me",
            "prometheus.headers", "X-Key=hunter2",
            "security.user", "me",
            "security.cert_file", "c",
            "security.key_file", "k"));
    JsonNode shown = json(ServerSettings.from(Config.of(inKeys)));
    var inUrls = Map.of("prometheus.url", "http://me:hunter2@p", "ledger.url", "redis://hunter2@r");

    assertThat(shown.at("/prometheus/headers/X-Key").asText()).isEqualTo("***");
    assertThat(shown.toString()).doesNotContain("hunter2");
    assertThat(json(ServerSettings.from(Config.of(inUrls))).toString())
        .contains("http://p", "redis://r:6379")
        .doesNotContain("hunter2");
  }
}
