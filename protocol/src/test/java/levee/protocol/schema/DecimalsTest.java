package levee.protocol.schema;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecimalsTest {
  @ParameterizedTest
  @CsvSource({
    "-0.0, 0.0",
    "100, 100.0",
    "1e5, 100000.0",
    "1e6, 1.0e+6",
    "1e-6, 0.000001",
    "-1.5e-7, -1.5e-7",
    "2e23, 2.0e+23",
    "4.9e-324, 5.0e-324",
    "1125899906842624.25, 1125899906842624.3",
    "0x1p-44, 5.684341886080802e-14"
  })
  void doublesArePrintedAsRiakPrintsThem(String value, String text) {
    assertThat(Decimals.text(Double.parseDouble(value))).isEqualTo(text);
  }
}
