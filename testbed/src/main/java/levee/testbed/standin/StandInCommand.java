package levee.testbed.standin;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import levee.testbed.process.Addresses;
import levee.testbed.standin.StandInSettings.Limits;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code levee testbed standin}. */
@Command(name = "standin", description = "Run a simulated Riak TS node until it is interrupted.")
public final class StandInCommand implements Callable<Integer> {
  private static final long RESTART_MS = 5000;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "Where to serve Riak's protocol (127.0.0.1:10017).")
  InetSocketAddress address = Addresses.loopback(10017);

  @Option(
      names = "--http-listen",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "Where to serve Riak's HTTP API. Default: a free port.")
  InetSocketAddress httpAddress = Addresses.loopback(0);

  @Option(
      names = "--metrics",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "Where to serve node_exporter's metrics (127.0.0.1:10019).")
  InetSocketAddress metricsAddress = Addresses.loopback(10019);

  @Option(names = "--headroom-mb", description = "Free memory at rest (${DEFAULT-VALUE}).")
  int headroomMegabytes = 600;

  @Option(names = "--stock-limits", description = "Keep Riak's 10 MB and 10 s limits on a query.")
  boolean stockLimits;

  @Option(names = "--work-scale", description = "Multiplies query times (${DEFAULT-VALUE}).")
  double workScale = 1;

  @Option(names = "--seed", description = "The seed of its memory's noise (${DEFAULT-VALUE}).")
  long seed = 1;

  @Mixin VersionOption version = new VersionOption();

  StandInCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (headroomMegabytes < 1) {
      throw new IllegalArgumentException("--headroom-mb must be at least 1");
    }
    Limits limits = stockLimits ? Limits.STOCK : Limits.RAISED;
    try (var node =
        new StandIn(
            new StandInSettings(
                address, httpAddress, metricsAddress, limits, workScale, seed, version.chosen()))) {
      node.setHeadroom(headroomMegabytes * 1_000_000L);
      System.out.printf(
          "A simulated node is at %s, with its metrics at http://%s/metrics%nIt serves HTTP at %s%n",
          Addresses.format(node.address()),
          Addresses.format(node.metricsAddress()),
          Addresses.format(node.httpAddress()));
      while (true) {
        Thread.sleep(100);
        if (!node.alive()) {
          System.out.println("The node ran out of memory. It restarts in 5 s, with its data.");
          Thread.sleep(RESTART_MS);
          node.restart();
        }
      }
    }
  }
}
