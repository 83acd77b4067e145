package levee.proxy.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import levee.protocol.wire.Frames;
import levee.proxy.door.http.UrlTarget;
import levee.proxy.door.pb.FrameTarget;
import levee.proxy.state.StateTarget;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replays each target's seeds, and the inputs in {@code src/test/fuzz} that once broke it. With
 * {@code -Dlevee.fuzz=SECONDS} it also runs Jazzer on each, or on {@code -Dlevee.fuzz.target}.
 */
class FuzzTest {
  static Stream<Arguments> targets() throws IOException {
    return Stream.of(
        Arguments.of(FrameTarget.class, Seeds.frames()),
        Arguments.of(ProtobufTarget.class, Seeds.bodies(false, Frames.LENGTH_BYTES)),
        Arguments.of(TtbTarget.class, Seeds.bodies(true, Frames.HEADER_BYTES)),
        Arguments.of(UrlTarget.class, UrlTarget.seeds()),
        Arguments.of(JsonPutTarget.class, JsonPutTarget.seeds()),
        Arguments.of(SqlTarget.class, Seeds.statements()),
        Arguments.of(DateTarget.class, Seeds.dates()),
        Arguments.of(StateTarget.class, StateTarget.seeds()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("targets")
  void seedsAndPastFindingsPass(Class<?> target, List<byte[]> seeds) throws Exception {
    assertThat(seeds).isNotEmpty();
    var method = target.getMethod("fuzzerTestOneInput", byte[].class);
    for (byte[] input : withFindings(target, seeds)) {
      assertThatCode(() -> method.invoke(null, (Object) input))
          .as("input %s", HexFormat.of().formatHex(input))
          .doesNotThrowAnyException();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("targets")
  @EnabledIfSystemProperty(named = "levee.fuzz", matches = "\\d+")
  void jazzerFindsNothing(Class<?> target, List<byte[]> seeds) throws Exception {
    String name = target.getSimpleName();
    assumeTrue(name.equals(System.getProperty("levee.fuzz.target", name)));
    Path folder = Path.of("target/fuzz", name);
    Path corpus = Files.createDirectories(folder.resolve("corpus"));
    List<byte[]> inputs = withFindings(target, seeds);
    for (int i = 0; i < inputs.size(); i++) {
      Files.write(corpus.resolve("seed-" + i), inputs.get(i));
    }
    Path log = folder.resolve("jazzer.log");
    Process jazzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=levee.**",
                // This hook throws inside Netty's queues, and Levee itself never uses Unsafe.
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.UnsafeSanitizer",
                "--reproducer_path=" + folder,
                "-artifact_prefix=" + folder + "/",
                "-max_total_time=" + System.getProperty("levee.fuzz"),
                "-max_len=16384",
                "-timeout=10",
                corpus.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(jazzer.waitFor()).as("Jazzer's exit code; see %s", log).isZero();
  }

  private static List<byte[]> withFindings(Class<?> target, List<byte[]> seeds) throws IOException {
    List<byte[]> inputs = new ArrayList<>(seeds);
    try (Stream<Path> files = Files.walk(Path.of("src/test/fuzz"))) {
      for (Path file : files.filter(f -> f.getParent().endsWith(target.getSimpleName())).toList()) {
        inputs.add(Files.readAllBytes(file));
      }
    }
    return inputs;
  }
}
