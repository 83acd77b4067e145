package levee.testbed.standin;

import java.io.IOException;
import java.net.InetSocketAddress;
import levee.testbed.process.Addresses;
import levee.testbed.process.RealNodeWatch;
import levee.testbed.process.TestNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which a command chooses its node, real or simulated: a picocli mixin. */
public final class NodeOptions {
  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "A real node on this machine. Default: a simulated one.")
  @Nullable InetSocketAddress address;

  @Option(names = "--pid", description = "The real node's process, whose memory is watched.")
  @Nullable Long pid;

  @Option(
      names = "--restart",
      paramLabel = "COMMAND",
      description =
          "Starts the real node, waits for it, and prints its pid last."
              + " With this option the node is killed whenever it passes its cap.")
  @Nullable String restartCommand;

  @Mixin VersionOption version = new VersionOption();

  /** The real node if one was given, or else a stand-in with these settings and the version. */
  public TestNode open(StandInSettings standIn) throws IOException {
    if (address == null && pid == null && restartCommand == null) {
      return new StandIn(standIn.withVersion(version.chosen()));
    }
    if (address == null || pid == null) {
      throw new IllegalArgumentException("a real node needs both --node and --pid");
    }
    return new RealNodeWatch(address, pid, restartCommand);
  }
}
