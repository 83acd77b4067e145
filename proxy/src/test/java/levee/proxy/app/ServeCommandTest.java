package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServeCommandTest {
  /** Runs Levee, and makes its main thread fail when a byte arrives on standard input. */
  static final class FailingOnInput {
    private FailingOnInput() {}

    public static void main(String[] arguments) {
      Thread main = Thread.currentThread();
      new Thread(
              () -> {
                try {
                  if (System.in.read() >= 0) {
                    main.interrupt();
                  }
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              })
          .start();
      Main.main(arguments);
    }
  }

  @Test
  void aFailureOfARunningServerIsNotReportedAsACleanStop(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    try (var node = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Process levee =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-cp",
                  System.getProperty("java.class.path"),
                  FailingOnInput.class.getName(),
                  "serve",
                  "--node=127.0.0.1:" + node.getLocalPort(),
                  "--budget=1GB",
                  "--listen=127.0.0.1:0",
                  "--admin=127.0.0.1:0")
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> Files.readString(log).contains("listening on"));
        levee.getOutputStream().write(0);
        levee.getOutputStream().flush();

        assertThat(levee.waitFor(1, TimeUnit.MINUTES)).isTrue();
        assertThat(levee.exitValue()).isEqualTo(1);
      } finally {
        levee.destroyForcibly();
      }
    }
  }
}
