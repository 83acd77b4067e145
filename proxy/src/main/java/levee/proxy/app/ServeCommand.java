package levee.proxy.app;

import java.io.IOException;
import java.security.Security;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigFlags;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code levee serve}: runs the proxy until it is told to stop, and reloads on SIGHUP. */
@Command(
    name = "serve",
    description = "Guard a cluster. Needs --node, and --prometheus or --budget.")
final class ServeCommand implements Callable<Integer> {
  private static final int SECONDS_TO_BE_READY = 10;

  @Mixin private ConfigFlags flags = new ConfigFlags();

  @Override
  public Integer call() throws IOException, InterruptedException {
    // A node that was replaced must be found at its new address soon. The JDK's default is 30 s.
    Security.setProperty("networkaddress.cache.ttl", "2");
    Security.setProperty("networkaddress.cache.negative.ttl", "2");
    // Caught from the first, so that a signal sent during start-up does not end the process.
    Semaphore hangups = new Semaphore(0);
    HangupSignal.onSignal(hangups::release);

    Supplier<Config> source = () -> flags.load(System.getenv());
    ServerSettings settings = ServerSettings.from(source.get());
    Rehearsal.start();
    try (Levee levee = Levee.start(settings)) {
      Thread onSignal = new Thread(() -> stop(levee), "levee-stop");
      Runtime.getRuntime().addShutdownHook(onSignal);
      try {
        Reloader reloader = new Reloader(settings, source, levee::reload, levee.metrics());
        CompletableFuture.delayedExecutor(SECONDS_TO_BE_READY, TimeUnit.SECONDS)
            .execute(() -> adviseIfUnready(levee, settings));
        while (true) {
          hangups.acquire();
          reloader.reload();
        }
      } finally {
        // Only a failure leaves the loop, and the hook would replace its exit code with 0.
        Runtime.getRuntime().removeShutdownHook(onSignal);
      }
    }
  }

  private static void adviseIfUnready(Levee levee, ServerSettings settings) {
    List<String> faults = levee.faults();
    if (faults.isEmpty()) {
      return;
    }
    Logger log = LoggerFactory.getLogger(ServeCommand.class);
    log.warn("not ready after {} s: {}", SECONDS_TO_BE_READY, String.join("; ", faults));
    try {
      Checkup.run(settings).stream()
          .filter(finding -> finding.status() == Finding.Status.FAIL)
          .forEach(finding -> log.warn("to fix: {}: {}", finding.subject(), finding.detail()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void stop(Levee levee) {
    LoggerFactory.getLogger(ServeCommand.class).info("stopping");
    levee.close();
    // Otherwise the JVM reports the signal, and a supervisor takes a clean stop for a failure.
    Runtime.getRuntime().halt(ExitCode.OK);
  }
}
