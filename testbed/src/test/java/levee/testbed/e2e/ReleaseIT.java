package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.Http;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The tarball that a fresh clone of the last commit builds, unpacked somewhere else. */
@ExtendWith(Deployment.Shared.class)
class ReleaseIT {
  @TempDir static Path folder;

  @BeforeAll
  static void cloneBuildAndUnpack() throws Exception {
    Programs.require("git");
    Path checkout = Path.of("..").toRealPath();
    assumeTrue(Files.exists(checkout.resolve(".git")), "these sources are not a git checkout");
    run("git", "clone", "-q", "--depth=1", checkout.toUri().toString(), "clone");
    run("mvn", "-B", "-q", "-f", "clone", "-pl", "proxy", "-am", "-DskipTests", "package");
    Files.createDirectory(folder.resolve("any where"));
    run("sh", "-c", "tar -xzf clone/proxy/target/levee-*.tar.gz -C 'any where'");
  }

  private static void run(String... command) throws IOException, InterruptedException {
    Programs.output(new ProcessBuilder(command).directory(folder.toFile()));
  }

  /** This JDK, and any other of version 17 or later that is installed beside it. */
  static Set<Path> jdks() throws IOException {
    Path own = Path.of(System.getProperty("java.home")).toRealPath();
    Set<Path> homes = new TreeSet<>(Set.of(own));
    try (Stream<Path> neighbours = Files.list(own.getParent())) {
      for (Path home : neighbours.toList()) {
        Path release = home.resolve("release");
        if (Files.isRegularFile(release)
            && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9]\\d).*")) {
          homes.add(home.toRealPath());
        }
      }
    }
    return homes;
  }

  @ParameterizedTest
  @MethodSource("jdks")
  void servesWithItsSampleConfigAndNoWarnings(Path jdk, Deployment deployment) throws Exception {
    Path release;
    try (Stream<Path> unpacked = Files.list(folder.resolve("any where"))) {
      release = unpacked.findFirst().orElseThrow();
    }
    assertThat(Programs.output(levee(release, jdk, "--version")).strip().replace(' ', '-'))
        .isEqualTo(release.getFileName().toString());
    assertThat(List.of("LICENSE", "CHANGELOG.md", "deploy/systemd/levee.service", "docs/deploy.md"))
        .allSatisfy(file -> assertThat(release.resolve(file)).isNotEmptyFile());

    InetSocketAddress listen = Addresses.free();
    InetSocketAddress admin = Addresses.free();
    String serve =
        "serve --config config/levee.yaml --budget 1GB --node %s --listen %s --admin %s"
            .formatted(
                Addresses.format(deployment.node),
                Addresses.format(listen),
                Addresses.format(admin));
    try (Child levee = new Child("levee", unused -> levee(release, jdk, serve))) {
      Http http = new Http(admin);
      levee.await("become ready", () -> http.get("/ready").statusCode() == 200);
      try (var client = new RiakConnection(listen)) {
        for (Encoding encoding : Encoding.values()) {
          assertThat(client.query(encoding, deployment.select("*", 1)).result().rows())
              .isEqualTo(deployment.rows(1));
        }
      }
      assertThat(levee.output()).doesNotContain("WARNING");
    }
  }

  private static ProcessBuilder levee(Path release, Path jdk, String arguments) {
    ProcessBuilder levee = new ProcessBuilder(release.resolve("bin/levee").toString());
    levee.command().addAll(List.of(arguments.split(" ")));
    levee.environment().put("JAVA_HOME", jdk.toString());

    return levee.directory(release.toFile());
  }
}
