package levee.proxy.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import levee.proxy.app.ServerSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a file holds, it gives settings or a one-line error for the operator. */
class AnyFileTest {
  private static final int ROUNDS = 1500;
  private static final List<String> VALUES =
      List.of(
          "0",
          "1",
          "-1",
          "0.5",
          "401",
          "3001",
          "2147483648",
          "9223372036854775807",
          "1e99",
          "1e-99",
          "50%",
          "1ns",
          "1ms",
          "1s",
          "36500d",
          "106751d",
          "999999w",
          "1MB",
          "2GB",
          "9000000TB",
          "on",
          "assume",
          "cadvisor",
          "''",
          "~",
          "[]",
          "{}",
          "[a, b]",
          "[[a]]",
          "{a: b}",
          "[{a: b}]",
          "a=1",
          "a=",
          "'::1'",
          "1.2.3.4/99",
          "'::ffff:1.2.3.4/120'",
          "/",
          "pom.xml",
          "/a://b",
          "//a/b://c",
          "https://a",
          "http://u:hunter2@a b",
          "redis://:hunter2@a:0",
          "\"\\0\"",
          "\"a\\nb\"",
          "\"\\UFFFFFFFF\"",
          "\"\\ud800\"",
          "!!binary x",
          "!x y",
          "*hunter2",
          "&a {<<: *a}",
          "{<<: x}",
          "9".repeat(5000),
          "a{" + "b".repeat(20_000) + "}",
          "a='b',".repeat(5000));
  private static final String SYNTAX = " \t\n\r:-[]{},#&*!|>'\"%@?.<\\0a";

  @TempDir Path folder;

  private void load(byte[] content) throws IOException {
    Path file = Files.write(folder.resolve("levee.yaml"), content);
    ServerSettings settings = ServerSettings.from(Config.load(file, Map.of(), List.of()));
    // These run further constructors, which must accept whatever the settings did.
    assertThat(
            List.of(
                    settings.queries(),
                    settings.headroom(),
                    settings.fleet(),
                    settings.security(),
                    settings.admission().limits(),
                    settings.rows(),
                    EffectiveSettings.of(settings),
                    settings.rows().newIndex())
                .toString())
        .isNotEmpty();
  }

  private String outcome(byte[] content) throws IOException {
    try {
      load(content);
      return "";
    } catch (ConfigException e) {
      assertThat(e.getMessage())
          .contains("levee.yaml")
          .doesNotContain("\n", "null", "jackson", "java.");
      return e.getMessage();
    }
  }

  @Test
  void anyValuesUnderAnyKeys() throws IOException {
    List<String> keys =
        List.copyOf(
            new KeyTree(Config.of(Map.of("rules[0].table", "t")), ServerSettings.class).keys());
    Random random = new Random(13);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder yaml = new StringBuilder();
      for (int line = random.nextInt(2); line < 2; line++) {
        yaml.append(keys.get(random.nextInt(keys.size()))).append(": ");
        yaml.append(VALUES.get(random.nextInt(VALUES.size()))).append('\n');
      }
      String error = outcome(yaml.toString().getBytes(UTF_8));
      assertThat(error).doesNotContain("hunter2");
      accepted += error.isEmpty() ? 1 : 0;
    }
    assertThat(accepted).isPositive();
  }

  @Test
  void anyDamageToTheSample() throws IOException {
    byte[] sample =
        Files.readString(Path.of("../config/levee.yaml"))
            .replaceAll("(?m)^ *#.*\n", "")
            .getBytes(UTF_8);
    Random random = new Random(13);
    for (int round = 0; round < ROUNDS; round++) {
      byte[] damaged = sample.clone();
      for (int edit = random.nextInt(3); edit < 3; edit++) {
        int replacement =
            random.nextInt(10) == 0
                ? random.nextInt(256)
                : SYNTAX.charAt(random.nextInt(SYNTAX.length()));
        damaged[random.nextInt(damaged.length)] = (byte) replacement;
      }
      outcome(damaged);
    }
  }

  @Test
  void aNoBreakSpaceInPlaceOfAnySpaceIsNamedWithItsLine() throws IOException {
    String yaml =
        """
        nodes: [a, b]
        state_dir: /var/lib/levee # kept
        prometheus:
          # indented
          matchers: a="b", c="d"
        rules:
          - table: rivers
            max_rows: 5 # few
        """;
    assertThat(outcome(yaml.getBytes(UTF_8))).isEmpty();
    for (int at = yaml.indexOf(' '); at >= 0; at = yaml.indexOf(' ', at + 1)) {
      for (String odd : List.of("\u00a0", "\u202f", "\u3000")) {
        String before = yaml.substring(0, at);
        String error = outcome((before + odd + yaml.substring(at + 1)).getBytes(UTF_8));

        if (before.endsWith("#")) {
          assertThat(error).isEmpty();
        } else {
          assertThat(error)
              .contains(":%d: a no-break space".formatted((before + "x").lines().count()));
        }
      }
    }
    String harmless = "budget: 600\u00a0MB\nledger.password: 'a\u00a0b'\n";
    assertThat(outcome(harmless.getBytes(UTF_8))).isEmpty();
  }

  static Stream<String> exhaustingFiles() {
    StringBuilder doubling = new StringBuilder("a0: &a0 {x: 1}\n");
    for (int i = 1; i < 25; i++) {
      doubling.append("a%d: &a%<d {x: *a%d, y: *a%<d}\n".formatted(i, i - 1));
    }
    return Stream.of(
        doubling.toString(),
        "nodes: " + "[".repeat(100_000),
        "nodes: [" + "a,".repeat(400_000) + "]",
        "nodes: " + "a,".repeat(400_000),
        "nodes: [&a " + "a".repeat(100_000) + ", *a".repeat(40_000) + "]",
        "admin: &a {<<: *a}",
        "budget: 1" + "0".repeat(500_000),
        "# padding\n".repeat(200_000));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("exhaustingFiles")
  void aFileThatWouldExhaustTheHeapOrTheStackIsRefused(String yaml) {
    assertThatThrownBy(() -> load(yaml.getBytes(UTF_8)))
        .isInstanceOf(ConfigException.class)
        .hasMessageMatching(".{1,400}(too many values|too deeply|too long|larger than 1MB).*");
  }

  @Test
  void aHugeTokenFileIsNotRead() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "a".repeat(2_000_000));

    assertThat(outcome(("admin.token_file: " + token).getBytes(UTF_8))).contains("too large");
  }
}
