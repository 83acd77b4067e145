package levee.testbed.evaluation;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import levee.testbed.process.Addresses;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.RealNodeWatch;
import levee.testbed.process.TestNode;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.ReadingsOptions;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import levee.testbed.standin.StandInSettings.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code levee testbed evaluate}. */
@Command(
    name = "evaluate",
    description = "Score Levee, the published method and Riak's limits against measured peaks.")
public final class EvaluateCommand implements Callable<Integer> {
  private static final int MAX_TESTS = 10_000;
  private static final int MAX_HEADROOMS = 9;
  private static final int MAX_TRAINING = 1000;

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Mixin NodeOptions nodeOptions = new NodeOptions();
  @Mixin ReadingsOptions source = new ReadingsOptions();
  @Mixin BenchOptions benchOptions = new BenchOptions();

  @Option(
      names = "--stock-node",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "A second real node, with Riak's stock limits. Without it they are not scored.")
  @Nullable InetSocketAddress stockAddress;

  @Option(names = "--stock-pid", description = "That node's process.")
  @Nullable Long stockPid;

  @Option(names = "--table", description = "Created and filled if absent (${DEFAULT-VALUE}).")
  String tableName = "evaluation";

  @Option(names = "--quantum-days", description = "The table's quantum (${DEFAULT-VALUE}).")
  int quantumDays = 21;

  @Option(names = "--tests", description = "Test queries (${DEFAULT-VALUE}).")
  int tests = 200;

  @Option(
      names = "--training",
      description = "Training queries of the published method (${DEFAULT-VALUE}).")
  int training = MAX_TRAINING;

  @Option(names = "--headrooms", description = "How many, from 100 to 800 MiB (${DEFAULT-VALUE}).")
  int headrooms = 7;

  @Option(names = "--levee-only", description = "Skip the other guards and the month-by-month run.")
  boolean leveeOnly;

  @Option(names = "--calibrate", description = "Also score `levee calibrate`. Needs Prometheus.")
  boolean calibrate;

  @Option(names = "--seed", description = "Of readings and queries (${DEFAULT-VALUE}).")
  long seed = 1;

  @Option(names = "--out", paramLabel = "DIR", description = "For the results (${DEFAULT-VALUE}).")
  Path out = Path.of("evaluation");

  EvaluateCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    validate();
    PrintWriter console = spec.commandLine().getOut();
    Files.createDirectories(out);
    Readings readings = source.open(seed);
    Table table = Table.of(tableName, quantumDays, readings);
    try (TestNode node = nodeOptions.open(new StandInSettings(Limits.RAISED, 0, seed));
        TestNode stockNode = openStock(node.simulated())) {
      console.printf("Loading %,d rows, unless %s exists%n", table.rows(), tableName);
      Bench bench = bench(node, false, table, readings);
      Bench stock = stockNode == null || leveeOnly ? null : bench(stockNode, true, table, readings);
      var plan =
          new Study.Plan(
              tests,
              Score.headroomsBytes(headrooms),
              training,
              leveeOnly,
              seed,
              calibrate ? out.resolve("calibration.txt") : null);
      Findings findings = new Study(table, plan, bench, console::println).run(stock);
      String report = Report.markdown(findings);
      Files.writeString(out.resolve("results.md"), report);
      Files.writeString(out.resolve("predictions.csv"), Report.predictions(findings));
      Plots.write(findings, out);
      console.printf("%n%s%nThe plots and the peaks are in %s%n", report, out);
    }
    return 0;
  }

  private void validate() {
    require(tests >= 1 && tests <= MAX_TESTS, "--tests must be 1 to " + MAX_TESTS);
    require(training >= 0 && training <= MAX_TRAINING, "--training must be 0 to " + MAX_TRAINING);
    require(
        headrooms >= 1 && headrooms <= MAX_HEADROOMS, "--headrooms must be 1 to " + MAX_HEADROOMS);
    require(quantumDays >= 1, "--quantum-days must be at least 1");
    require(
        (stockAddress == null) == (stockPid == null), "--stock-node and --stock-pid go together");
    require(
        !calibrate || PrometheusProcess.installed(), "--calibrate needs prometheus on the PATH");
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }

  private @Nullable TestNode openStock(boolean simulated) throws IOException {
    if (simulated) {
      require(stockAddress == null, "--stock-node needs a real --node");
      return new StandIn(new StandInSettings(Limits.STOCK, 0, seed));
    }
    return stockAddress == null || stockPid == null
        ? null
        : new RealNodeWatch(stockAddress, stockPid, null);
  }

  private Bench bench(TestNode node, boolean stock, Table table, Readings readings)
      throws IOException {
    String name = (node.simulated() ? "simulated-" : "") + (stock ? "stock-" : "") + "peaks.csv";
    Bench bench = benchOptions.open(node, stock, out.resolve(name));
    bench.loadIfAbsent(table, readings);
    return bench;
  }
}
