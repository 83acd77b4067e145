package levee.proxy.cli;

import java.io.IOException;
import java.security.Security;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import levee.proxy.config.ConfigFlags;
import levee.proxy.server.Levee;
import levee.proxy.server.ServerSettings;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code levee serve}: runs the proxy until it is told to stop. */
@Command(
    name = "serve",
    description = "Guard a cluster. Needs --node, and --prometheus or --budget.")
final class ServeCommand implements Callable<Integer> {
  @Mixin private ConfigFlags flags = new ConfigFlags();

  @Override
  public Integer call() throws IOException, InterruptedException {
    // A node that was replaced must be found at its new address soon. The JDK's default is 30 s.
    Security.setProperty("networkaddress.cache.ttl", "2");
    Security.setProperty("networkaddress.cache.negative.ttl", "2");
    Levee levee = Levee.start(ServerSettings.from(flags.load(System.getenv())));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(levee), "levee-stop"));
    new CountDownLatch(1).await();
    return ExitCode.OK;
  }

  private static void stop(Levee levee) {
    LoggerFactory.getLogger(ServeCommand.class).info("stopping");
    levee.close();
    // Otherwise the JVM reports the signal, and a supervisor takes a clean stop for a failure.
    Runtime.getRuntime().halt(ExitCode.OK);
  }
}
