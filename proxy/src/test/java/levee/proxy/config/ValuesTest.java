package levee.proxy.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource({
    "300MB, 300000000",
    "300 mb, 300000000",
    "300\u00a0MB, 300000000",
    "300M, 300000000",
    "1.5 GiB, 1610612736",
    "512Mi, 536870912",
    "64kB, 64000",
    ".5GB, 500000000",
    "2TB, 2000000000000",
    "4096, 4096",
    "10 bytes, 10",
    "1_000_000, 1000000",
    "6e8, 600000000"
  })
  void readsSizes(String text, long bytes) {
    assertThat(Values.size(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "1.5, add a unit",
    "'1,5GB', comma is ambiguous",
    "-1MB, such as 300MB",
    "50%, such as 300MB",
    "MB, such as 300MB",
    "99999999TB, too large"
  })
  void saysHowToWriteASize(String text, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Values.size(text))
        .withMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource({
    "2s, PT2S",
    "500 ms, PT0.5S",
    "1.5 Minutes, PT90S",
    "1m30s, PT90S",
    "1h 30m, PT90M",
    "250µs, PT0.00025S",
    "7d, P7D",
    "0, PT0S"
  })
  void readsDurations(String text, Duration expected) {
    assertThat(Values.duration(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "30, 30s or 30ms?",
    "1m30, such as 500ms",
    "2 moons, the units are",
    "-2s, such as 500ms",
    "'', such as 500ms",
    "999999999d, too large"
  })
  void saysHowToWriteADuration(String text, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Values.duration(text))
        .withMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource({"0.9, 0.9", ".9, 0.9", "90%, 0.9", "85 %, 0.85", "1e-1, 0.1"})
  void readsNumbersAndPercentages(String text, double expected) {
    assertThat(Values.number(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"on, true", "Yes, true", "TRUE, true", "off, false", "no, false", "0, false"})
  void readsSwitches(String text, boolean expected) {
    assertThat(Values.onOff(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "riak-1.example.com:10017, riak-1.example.com, 10017",
    "riak_1, riak_1, 8087",
    ":9000, '', 9000",
    "9000, '', 9000",
    "[::1]:9000, ::1, 9000",
    "[fe80::1%eth0], fe80::1%eth0, 8087",
    "::1, ::1, 8087"
  })
  void readsAddressesAndPrintsThemBack(String text, String host, int port) {
    HostPort address = HostPort.parse(text, 8087);

    assertThat(address).isEqualTo(new HostPort(host, port));
    assertThat(HostPort.parse(address.toString(), 1)).isEqualTo(address);
  }

  @ParameterizedTest
  @CsvSource({
    "http://riak:8087, not a URL",
    "riak:80870, at most 65535",
    "riak:, HOST:PORT",
    "riak 8087, HOST:PORT",
    "[riak]:8087, HOST:PORT",
    "::1:8087, brackets"
  })
  void saysHowToWriteAnAddress(String text, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostPort.parse(text, 8087))
        .withMessageContaining(advice);
  }
}
