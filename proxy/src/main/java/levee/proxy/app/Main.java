package levee.proxy.app;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import levee.proxy.admin.AdminException;
import levee.proxy.config.ConfigException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Whatever goes wrong becomes one line on standard error and an exit code. */
@Command(
    name = "levee",
    description = "A proxy that keeps Riak TS alive: it refuses queries that would not fit.",
    subcommands = {
      ServeCommand.class,
      CheckCommand.class,
      ExplainCommand.class,
      TopCommand.class,
      DigestsCommand.class,
      WhyCommand.class,
      CancelCommand.class,
      CalibrateCommand.class,
      SurveyCommand.class,
      DrainCommand.class,
      UndrainCommand.class,
      HelpCommand.class
    },
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100)
public final class Main {
  private static final String FOOTER =
      """

      In a checkout, also:
        demo     Run one workload on a simulated node, with and without Levee.
        testbed  Stand-in node, evaluation and load tests.

      Exit codes: 0 done, 1 failed, 2 wrong arguments or settings.""";

  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    CommandLine levee =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((mistake, args) -> reportUsage(mistake))
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
    levee.getCommandSpec().usageMessage().footer(FOOTER);
    return levee;
  }

  private static int reportUsage(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();
    if (command.getParent() == null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(command.getErr());
      return ExitCode.USAGE;
    }
    String problem = mistake.getMessage();
    String fix = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      // Only the first word: what follows may be a URL with a password.
      String word = unmatched.getUnmatched().get(0).replaceFirst("=.*", "");
      String kind = command.getSubcommands().isEmpty() ? "unexpected argument" : "unknown command";
      problem = (unmatched.isUnknownOption() ? "unknown option" : kind) + " '" + word + "'";
      if (!unmatched.getSuggestions().isEmpty()) {
        fix = "did you mean " + String.join(" or ", unmatched.getSuggestions()) + "?";
      }
    }
    return fail(command, problem + "; " + fix, ExitCode.USAGE);
  }

  private static int report(Throwable failure, CommandLine command) {
    if (failure.getCause() != null
        && (failure instanceof UncheckedIOException
            || failure instanceof CompletionException
            || failure instanceof ExecutionException)) {
      return report(failure.getCause(), command);
    }
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    if (failure instanceof ConfigException) {
      return fail(command, message, ExitCode.USAGE);
    }
    if (failure instanceof IOException || failure instanceof AdminException) {
      return fail(command, message, ExitCode.SOFTWARE);
    }
    LoggerFactory.getLogger(Main.class).debug("the command failed", failure);
    return fail(command, "internal error: " + failure, ExitCode.SOFTWARE);
  }

  private static int fail(CommandLine command, String message, int exitCode) {
    command.getErr().println("levee: " + message.replaceAll("\\s*\\R\\s*", " "));
    return exitCode;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String packaged = Main.class.getPackage().getImplementationVersion();
      return new String[] {"levee " + Objects.requireNonNullElse(packaged, "(not packaged)")};
    }
  }
}
