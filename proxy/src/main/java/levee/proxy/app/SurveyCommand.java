package levee.proxy.app;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.admin.Json;
import levee.proxy.admin.SurveyProgress;
import levee.proxy.admin.SurveyRoute;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code levee survey}: has a running Levee count a range, and shows how far it is. */
@Command(
    name = "survey",
    description =
        "Have a running Levee count a table's rows now, so that its queries' estimates are exact.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
public final class SurveyCommand implements Callable<Integer> {
  private static final int BAR_WIDTH = 30;

  @Spec private CommandSpec command;

  @Parameters(paramLabel = "TABLE", description = "The table to count.")
  private String table;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "A date as in a query (2017, 2017-03-14T12:00Z), or Unix milliseconds.")
  private @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Included: 2017-03 reaches to the end of March.")
  private @Nullable String to;

  @Option(
      names = "--interval",
      paramLabel = "DURATION",
      description = "The longest window of one count, such as 1d. Default: what is safe.")
  private @Nullable String interval;

  @Option(
      names = "--series",
      paramLabel = "KEY",
      arity = "1..*",
      description = {
        "A series' key, with commas between its columns; \\, is a comma in a value.",
        "Default: every series that Levee has seen."
      })
  private List<String> series = new ArrayList<>();

  @Mixin private AdminFlag admin;

  // From Java 22 to 24 a pipe has a console too, and gets the redrawn line: harmless.
  @SuppressWarnings("SystemConsoleNull")
  private final boolean onTerminal = System.console() != null;

  private SurveyProgress last = new SurveyProgress(-1, 0, 0, 0, List.of());

  @Override
  public Integer call() throws IOException {
    Map<String, String> parameters = new HashMap<>(Map.of("table", table));
    parameters.compute("from", (name, absent) -> from);
    parameters.compute("to", (name, absent) -> to);
    parameters.compute("interval", (name, absent) -> interval);
    if (!series.isEmpty()) {
      parameters.put("series", String.join(",", series));
    }
    PrintWriter err = command.commandLine().getErr();
    try {
      admin.client().stream(SurveyRoute.PATH, parameters, line -> show(line, err));
    } finally {
      if (onTerminal && last.done() >= 0) {
        err.println();
      }
    }
    if (last.done() < 1) {
      throw new IOException("the survey ended early; what it counted is kept");
    }
    command
        .commandLine()
        .getOut()
        .println(String.format(Locale.ROOT, "%,d rows in %,d series", last.rows(), last.series()));
    last.empty()
        .forEach(name -> command.commandLine().getOut().println("no rows in this range: " + name));
    return ExitCode.OK;
  }

  /** A terminal has its line redrawn; a log gets one for each tenth. */
  private void show(String line, PrintWriter err) {
    SurveyProgress progress;
    try {
      progress = Json.MAPPER.readValue(line, SurveyProgress.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int filled = (int) (BAR_WIDTH * progress.done());
    String bar =
        String.format(
            Locale.ROOT,
            "[%s%s] %3d%%  %,d of %,d series  %,d rows",
            "#".repeat(filled),
            ".".repeat(BAR_WIDTH - filled),
            (int) (100 * progress.done()),
            progress.series(),
            progress.of(),
            progress.rows());
    if (onTerminal) {
      err.print("\r" + bar);
    } else if ((int) (10 * progress.done()) > (int) (10 * last.done())) {
      err.println(bar);
    }
    err.flush();
    last = progress;
  }
}
