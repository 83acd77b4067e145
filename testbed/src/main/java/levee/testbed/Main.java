package levee.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import levee.testbed.bench.BenchCommand;
import levee.testbed.demo.DemoCommand;
import levee.testbed.evaluation.EvaluateCommand;
import levee.testbed.evaluation.PeaksCommand;
import levee.testbed.firstsight.FirstSightCommand;
import levee.testbed.rivers.LoadCommand;
import levee.testbed.slicing.SlicingCommand;
import levee.testbed.standin.StandInCommand;
import levee.testbed.statements.StatementsCommand;
import levee.testbed.storm.StormCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code levee testbed}. */
@Command(
    name = "levee testbed",
    description = "Tools that try Levee on a simulated or a real node.",
    subcommands = {
      BenchCommand.class,
      DemoCommand.class,
      EvaluateCommand.class,
      FirstSightCommand.class,
      LoadCommand.class,
      PeaksCommand.class,
      SlicingCommand.class,
      StandInCommand.class,
      StatementsCommand.class,
      StormCommand.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(Main::report);
  }

  /** Bad input and a failing environment get one line; a bug keeps its stack trace. */
  private static int report(Exception failure, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (failure instanceof IOException || failure instanceof IllegalArgumentException) {
      command.getErr().println("levee: " + failure.getMessage());
    } else if (failure instanceof UncheckedIOException unchecked) {
      command.getErr().println("levee: " + unchecked.getMessage());
    } else {
      throw failure;
    }
    return 1;
  }
}
