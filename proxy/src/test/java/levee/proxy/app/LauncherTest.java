package levee.proxy.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/levee} in a mock checkout, with a java that prints its arguments. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  private record Run(int exitCode, List<String> javaArguments, String errors) {}

  private final Map<String, String> environment = new HashMap<>();
  private Path folder;
  private Path root;
  private Path link;

  @BeforeEach
  void layOutCheckout(@TempDir Path temporary) throws IOException {
    folder = temporary.toRealPath();
    root = folder.resolve("my checkout");
    script(root.resolve("bin/levee"), Files.readString(Path.of("../bin/levee")));
    Files.createFile(root.resolve("pom.xml"));
    Files.createFile(Files.createDirectory(root.resolve("config")).resolve("levee.yaml"));
    for (String module : List.of("protocol", "model", "proxy", "testbed")) {
      Files.createDirectories(root.resolve(module + "/src/main"));
      Files.createDirectories(root.resolve(module + "/target"));
      Files.createFile(root.resolve(module + "/pom.xml"));
    }
    script(folder.resolve("jdk/bin/java"), "#!/bin/sh\nprintf '%s\\n' \"$@\"");
    script(
        folder.resolve("path/mvn"),
        "#!/bin/sh\necho MAVEN; touch proxy/target/levee.jar testbed/target/levee-testbed.jar");
    link =
        Files.createSymbolicLink(folder.resolve("path/levee"), Path.of("../my checkout/bin/levee"));
    environment.put("JAVA_HOME", folder.resolve("jdk").toString());
    environment.put("PATH", folder.resolve("path") + ":" + System.getenv("PATH"));
  }

  private static void script(Path path, String text) throws IOException {
    Files.createDirectories(path.getParent());
    Files.writeString(path, text);
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
  }

  private Run levee(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(link.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Run(process.waitFor(), out.lines().toList(), errors);
  }

  @Test
  void buildsOnlyWhenTheJarIsMissingOrOldAndKeepsMavenOffStandardOutput() throws Exception {
    Path jar = root.resolve("proxy/target/levee.jar");
    Run first = levee("explain", "SELECT * FROM t");
    assertThat(first.errors()).contains("MAVEN");
    assertThat(first.javaArguments())
        .doesNotContain("MAVEN")
        .endsWith("-jar", jar.toString(), "explain", "SELECT * FROM t");

    assertThat(levee().errors()).isEmpty();

    Files.setLastModifiedTime(jar, FileTime.from(Instant.EPOCH));
    assertThat(levee().errors()).contains("MAVEN");
  }

  @Test
  void buildsAgainWhenTheDefaultsChange() throws Exception {
    levee();
    Instant built = Files.getLastModifiedTime(root.resolve("proxy/target/levee.jar")).toInstant();
    Files.setLastModifiedTime(
        root.resolve("config/levee.yaml"), FileTime.from(built.plusSeconds(1)));

    assertThat(levee().errors()).contains("MAVEN");
  }

  @Test
  void aFailedBuildRunsNothing() throws Exception {
    script(folder.resolve("path/mvn"), "#!/bin/sh\nexit 1");

    Run run = levee("serve");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.errors()).endsWith("levee: the build failed\n");
    assertThat(run.javaArguments()).isEmpty();
  }

  @Test
  void demoAndTestbedRunTheTestbedsJar() throws Exception {
    String jar = root.resolve("testbed/target/levee-testbed.jar").toString();

    assertThat(levee("demo", "-h").javaArguments()).endsWith(jar, "demo", "-h");
    assertThat(levee("testbed", "storm").javaArguments()).endsWith(jar, "storm");
  }

  @Test
  void theOperatorsHeapAndCollectorReplaceOurs() throws Exception {
    assertThat(levee("serve").javaArguments()).contains("-Xmx1g", "-XX:+UseSerialGC");
    environment.put("JAVA_OPTS", "-Xmx32m");
    environment.put("LEVEE_JAVA_OPTS", "-XX:+UseG1GC -Xlog:gc*");

    assertThat(levee("serve").javaArguments())
        .containsSequence("-Xmx32m", "-XX:+UseG1GC", "-Xlog:gc*", "-jar")
        .doesNotContain("-Xms64m", "-Xmx1g", "-XX:+UseSerialGC");
  }

  @Test
  void outsideACheckoutRunsTheInstalledJar() throws Exception {
    Files.delete(root.resolve("pom.xml"));
    Path jar = Files.createFile(Files.createDirectory(root.resolve("lib")).resolve("levee.jar"));

    assertThat(levee("serve").javaArguments()).endsWith(jar.toString(), "serve");
    assertThat(levee("demo").errors()).contains("needs a checkout");
  }
}
