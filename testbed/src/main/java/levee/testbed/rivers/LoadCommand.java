package levee.testbed.rivers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import levee.testbed.process.Addresses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code levee testbed load}. */
@Command(name = "load", description = "Create a table on a node and fill it with river readings.")
public final class LoadCommand implements Callable<Integer> {
  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      required = true,
      converter = Addresses.Converter.class,
      description = "The node to write to.")
  InetSocketAddress node = Addresses.loopback(0);

  @Option(names = "--table", description = "The table to create (${DEFAULT-VALUE}).")
  String table = "rivers";

  @Option(names = "--quantum-days", description = "The table's quantum (${DEFAULT-VALUE}).")
  int quantumDays = 7;

  @Option(names = "--seed", description = "The seed of generated readings (${DEFAULT-VALUE}).")
  long seed = 1;

  @Mixin ReadingsOptions source = new ReadingsOptions();

  LoadCommand() {}

  @Override
  public Integer call() throws IOException {
    Readings readings = source.open(seed);
    long rows = Loader.load(node, table, quantumDays, readings);
    Station fullest = readings.stations().get(0);
    System.out.printf(
        "Wrote %,d rows of %d stations to %s. This reads the fullest station's %,d:%n%s%n",
        rows,
        readings.stations().size(),
        table,
        fullest.rows(),
        fullest.select("*", table, fullest.span()));
    return 0;
  }
}
