package levee.proxy.size;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import levee.proxy.config.TestSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowSettingsTest {
  private static RowSettings read(Map<String, String> keys) {
    return TestSettings.with("rows", keys).rows();
  }

  @Test
  void countsAreTrustedOnlyIfTheOperatorSaysSo() {
    assertThat(read(Map.of()).trustCounts()).isFalse();
    assertThat(read(Map.of("trust_counts", "on")).trustCounts()).isTrue();
  }

  @Test
  void aTablesStartingEstimateReplacesTheGeneralOne() {
    RowSettings settings = read(Map.of("plausible_per_second_by_table.vibration", "1000"));

    assertThat(settings.plausibleRowsPerMs("vibration")).isEqualTo(1);
    assertThat(settings.plausibleRowsPerMs("rivers")).isEqualTo(0.001);
  }

  @ParameterizedTest
  @CsvSource({"trust_counts, perhaps", "scan_rows_per_second, 0", "plausible_per_second, -1"})
  void aBadValueIsRefusedByItsKey(String key, String value) {
    assertThatThrownBy(() -> read(Map.of(key, value))).hasMessageContaining("rows." + key);
  }
}
