package levee.proxy.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
  @Test
  void whateverItsTextTheErrorIsShortAndSafeForEveryClient() {
    String text = "levee: timeout notfound Query unsuccessful ".repeat(50);

    assertThat(Refusal.of(RefusalReason.TOO_LARGE, text).toError("0123abcd").message())
        .startsWith("levee: time-out not found")
        .endsWith("[id 0123abcd]")
        .hasSizeLessThan(500)
        .doesNotContain("timeout", "notfound", "Query unsuccessful");
  }

  @ParameterizedTest
  @CsvSource({
    "0,0 B",
    "999,999 B",
    "1000,1.0 kB",
    "999600,1.0 MB",
    "300000000,300 MB",
    "1384000000,1.4 GB",
    "9223372036854775807,9.2 EB"
  })
  void sizesAreRoundedForPeople(long bytes, String expected) {
    assertThat(Formats.bytes(bytes)).isEqualTo(expected);
  }
}
