package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.UnknownHeadroom;
import levee.proxy.config.ConfigException;
import levee.proxy.config.TestSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionSettingsTest {
  private static AdmissionLimits read(Map<String, String> keys) {
    return TestSettings.with("admission", keys).admission().limits();
  }

  @Test
  void noKeysGiveTheDefaults() {
    assertThat(read(Map.of())).isEqualTo(AdmissionLimits.defaults());
  }

  @Test
  void everyKeyReachesItsLimit() {
    AdmissionLimits limits =
        read(
            Map.ofEntries(
                Map.entry("workers", "5"),
                Map.entry("waiting_places", "7"),
                Map.entry("max_stall", "2s"),
                Map.entry("max_hold", "3s"),
                Map.entry("queue_length", "9"),
                Map.entry("unknown_headroom", "assume"),
                Map.entry("assumed_budget", "1GB"),
                Map.entry("small.max_size", "1MB"),
                Map.entry("small.max_time", "4s"),
                Map.entry("small.allowance", "2MB"),
                Map.entry("small.floor", "3MB"),
                Map.entry("linger.fraction", "0.5"),
                Map.entry("linger.time", "6s"),
                Map.entry("linger.retained", "0")));
    assertThat(limits)
        .isEqualTo(
            new AdmissionLimits(
                new AdmissionLimits.Small(1_000_000, Duration.ofSeconds(4), 2_000_000, 3_000_000),
                new AdmissionLimits.Workers(5, 7, Duration.ofSeconds(2), Duration.ofSeconds(3)),
                new AdmissionLimits.Linger(0.5, Duration.ofSeconds(6), 0),
                9,
                new UnknownHeadroom.Assume(1_000_000_000)));
  }

  @Test
  void theAllowanceGrowsToHoldOneSmallQuery() {
    assertThat(read(Map.of("small.max_size", "1GB")).small().allowanceBytes())
        .isEqualTo(1_000_000_000);
  }

  @ParameterizedTest
  @CsvSource({
    "workers, 0, workers",
    "small.allowance, 1MB, at least max_size",
    "linger.fraction, 1.5, from 0 to 1",
    "unknown_headroom, assume, assumed_budget",
    "assumed_budget, 1GB, unknown_headroom"
  })
  void aBadValueIsNamed(String key, String value, String words) {
    assertThatThrownBy(() -> read(Map.of(key, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(words);
  }
}
