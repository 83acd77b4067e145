package levee.testbed.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A sleeping process stands for the node. */
@EnabledOnOs(OS.LINUX)
class RealNodeWatchTest {
  private static final long LESS_THAN_NOTHING = -1_000_000_000;

  private Process process;

  @BeforeEach
  void start() throws IOException {
    process = new ProcessBuilder("sleep", "60").start();
  }

  @AfterEach
  void stop() {
    process.destroy();
  }

  @Test
  void withoutARestartCommandItCountsTheCrashAndKillsNothing() throws Exception {
    try (var node = new RealNodeWatch(Addresses.loopback(1), process.pid(), null)) {
      node.setHeadroom(LESS_THAN_NOTHING);
      await().until(() -> node.crashes() == 1);
      assertThatIOException().isThrownBy(node::restart).withMessageContaining("no restart command");
      assertThat(node.alive()).isTrue();
      assertThat(new Http(node.metricsAddress()).get("/metrics").body())
          .contains("\nnode_memory_MemAvailable_bytes 0\n");
    }
  }

  @Test
  void killsAtTheCapAndFollowsTheRestartedProcess(@TempDir Path folder) throws Exception {
    Path pidFile = folder.resolve("pid");
    String restart = "sleep 60 & echo starting; echo $! | tee " + pidFile;
    try (var node = new RealNodeWatch(Addresses.loopback(1), process.pid(), restart)) {
      node.setHeadroom(LESS_THAN_NOTHING);
      await().until(() -> !process.isAlive());
      assertThat(node.alive()).isFalse();

      node.setHeadroom(1_000_000_000);
      node.restart();
      assertThat(node.alive()).isTrue();
      assertThat(node.crashes()).isEqualTo(1);

      ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip())).orElseThrow().destroy();
      await().until(() -> !node.alive());
    }
  }
}
