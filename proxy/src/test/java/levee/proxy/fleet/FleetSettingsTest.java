package levee.proxy.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import levee.proxy.config.ConfigException;
import levee.proxy.config.TestSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FleetSettingsTest {
  private static Optional<FleetSettings> read(Map<String, String> keys) {
    return TestSettings.with("ledger", keys).fleet();
  }

  @Test
  void withoutAUrlThereIsNoFleet() {
    assertThat(read(Map.of("instances", "2"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "redis://cache_1,                  redis://cache_1:6379,  ,",
    "REDISS://[::1]:7000/2,            rediss://[::1]:7000/2, ,",
    "valkey://:s3cret@cache/,          redis://cache:6379,    ,      s3cret",
    "redis://s3cret@cache,             redis://cache:6379,    ,      s3cret",
    "redis://levee:a%40b+c@cache,      redis://cache:6379,    levee, a@b+c",
    "redis://levee:a@b/c#d:e?@cache:1, redis://cache:1,       levee, a@b/c#d:e?"
  })
  void readsAUrlAndShowsItWithoutCredentials(
      String text, String shown, String user, String password) {
    LedgerUrl url = read(Map.of("url", text)).orElseThrow().url;
    assertThat(url).hasToString(shown);
    assertThat(url.user()).isEqualTo(user);
    assertThat(url.password()).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "cache:6379",
        "http://:s3cret@cache",
        "redis://:s3cret@",
        "redis://:s3cret@cache:99999",
        "redis://:s3cret@cache/first",
        "redis://:%s3cret@cache",
        "redis://cache?password=s3cret"
      })
  void refusesABadUrlWithoutShowingItsPassword(String text) {
    assertThatThrownBy(() -> read(Map.of("url", text)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("url")
        .hasMessageNotContaining("s3");
  }

  @Test
  void refusesSentinelAndACaFileWithoutTlsByName() {
    assertThatThrownBy(() -> read(Map.of("url", "redis+sentinel://a:26379,b:26379/main")))
        .hasMessageContaining("Sentinel is not supported");
    assertThatThrownBy(() -> read(Map.of("url", "redis://cache", "ca_file", "pom.xml")))
        .hasMessageContaining("rediss://");
  }

  @Test
  void refusesALeaseThatOneSlowReplyWouldOutlast() {
    assertThatThrownBy(() -> read(Map.of("url", "redis://cache", "timeout", "2s")))
        .hasMessageContaining("three times the timeout");
  }

  @Test
  void readsThePasswordFileAgainEachTime(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), "\uFEFFold\r\n");
    FleetSettings settings =
        read(Map.of("url", "redis://cache", "password_file", file.toString())).orElseThrow();
    assertThat(settings.password()).isEqualTo("old");
    Files.writeString(file, "new\n");
    assertThat(settings.password()).isEqualTo("new");
  }
}
