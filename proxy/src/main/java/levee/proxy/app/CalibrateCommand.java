package levee.proxy.app;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.admin.CalibrationRoute;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code levee calibrate}: has a running Levee measure its cluster, and prints the report. */
@Command(
    name = "calibrate",
    description = {
      "Fit a running Levee's prices to your own tables.",
      "It runs ever longer starts of each query's range, none above half of a node's free memory,"
          + " in about 5 minutes a query. Prometheus must scrape the nodes every 1 or 2 s."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
public final class CalibrateCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(
      paramLabel = "SQL",
      arity = "1..*",
      description =
          "For each table, a SELECT * of a well-filled series over a long range, in quotes."
              + " It may be far too large to run whole.")
  private List<String> statements;

  @Option(
      names = "--max",
      paramLabel = "SIZE",
      description = "The price of the largest query. Default: ${DEFAULT-VALUE}.")
  private String max = CalibrationRoute.DEFAULT_TOP_BYTES / 1_000_000 + "MB";

  @Mixin private AdminFlag admin;

  CalibrateCommand() {}

  @Override
  public Integer call() throws IOException {
    admin.client().stream(
        CalibrationRoute.PATH,
        Map.of("sql", String.join(CalibrationRoute.SEPARATOR, statements), "max", max),
        command.commandLine().getOut()::println);
    return ExitCode.OK;
  }
}
