package levee.testbed.slicing;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import levee.proxy.config.Values;
import levee.testbed.measure.CappedNode;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandInSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code levee testbed slicing}. It fails if a reply is wrong or the node passes its cap. */
@Command(
    name = "slicing",
    sortOptions = false,
    description = "Measure large queries through a new Levee, and direct.")
public final class SlicingCommand implements Callable<Integer> {
  /** Prometheus's usual interval, so that Levee sees the node no sooner than it would in use. */
  private static final String USUAL_SCRAPE = "15s";

  private static final Duration USUAL_IDLE = Duration.ofSeconds(30);
  private static final int USUAL_REPEATS = 4;
  private static final int MAX_REPEATS = 100;
  private static final int MAX_YEAR_ROWS = 20_000_000;

  enum Trial {
    SPARSE,
    GROUPS,
    YEAR,
    IDENTICAL,
    CROWD,
    PROTOBUF,
    SUSTAINED,
    IDLE
  }

  @Option(
      names = "--trials",
      split = ",",
      description =
          "sparse, groups, identical, crowd and protobuf, which are the default;"
              + " year, sustained, idle.")
  @Nullable Set<Trial> chosen;

  @Option(
      names = "--query",
      paramLabel = "SQL",
      description =
          "Your own SELECT for sparse and protobuf, which are then the default."
              + " The node must be able to answer it whole, in protobuf.")
  @Nullable String query;

  @Option(
      names = "--repeats",
      description = "Runs of a single query after the first. Default: 4, and none of the year.")
  @Nullable Integer repeats;

  @Option(
      names = "--scrape",
      description =
          "Prometheus's scrape interval. Default: 15s, but a fixed budget for sustained and idle."
              + " groups always has a budget.")
  @Nullable String scrape;

  @Option(
      names = "--duration",
      description = "Default: 15s for crowd, 5m for sustained, 30s for idle.")
  @Nullable String duration;

  @Option(
      names = {"--budget", "--free"},
      description = "Free memory for sustained and idle (${DEFAULT-VALUE}).")
  String free = "300MB";

  @Option(names = "--year-rows", description = "The rows of the year (${DEFAULT-VALUE}).")
  int yearRows = TrialData.YEAR_ROWS;

  @Option(
      names = "--fresh",
      description =
          "Restart the node for each new Levee and for direct; a real one needs --restart.")
  boolean fresh;

  @Option(names = "--logs", paramLabel = "DIR", description = "Keep Levee's logs as DIR/TRIAL.log.")
  @Nullable Path logs;

  @Mixin NodeOptions nodeOptions = new NodeOptions();

  @Parameters(paramLabel = "FLAG", description = "After --, more flags for levee serve.")
  List<String> leveeFlags = new ArrayList<>();

  SlicingCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration interval = Values.duration(Objects.requireNonNullElse(scrape, USUAL_SCRAPE));
    Set<Trial> trials = Objects.requireNonNullElseGet(chosen, this::usualTrials);
    boolean needsPrometheus = trials.stream().anyMatch(this::scraped);
    long lengthS = length(USUAL_IDLE).toSeconds();
    require(lengthS >= 1 && lengthS <= 3600, "--duration must be from 1s to 1h");
    require(
        repeats == null || (repeats >= 0 && repeats <= MAX_REPEATS),
        "--repeats must be from 0 to " + MAX_REPEATS);
    require(
        yearRows >= 1 && yearRows <= MAX_YEAR_ROWS,
        "--year-rows must be from 1 to " + MAX_YEAR_ROWS);
    require(interval.toMillis() >= 100, "--scrape must be at least 100ms");
    require(Values.size(free) >= Report.MB, "--budget must be at least 1MB");
    require(
        !needsPrometheus || PrometheusProcess.installed(),
        "these trials need prometheus on the PATH");
    try (TestNode node =
            nodeOptions.open(new StandInSettings(StandInSettings.Limits.RAISED, 1, 1));
        var budgeted = new CappedNode(node, fresh, null);
        var watched = new CappedNode(node, fresh, needsPrometheus ? interval : null)) {
      var report =
          new Report(new PrintWriter(System.out, true, Charset.defaultCharset()), node.simulated());
      for (Trial trial : trials) {
        run(trial, scraped(trial) ? watched : budgeted, report);
      }
      return report.acceptable() ? 0 : 1;
    }
  }

  private Set<Trial> usualTrials() {
    return query == null
        ? EnumSet.complementOf(EnumSet.of(Trial.YEAR, Trial.SUSTAINED, Trial.IDLE))
        : EnumSet.of(Trial.SPARSE, Trial.PROTOBUF);
  }

  private boolean scraped(Trial trial) {
    return switch (trial) {
      case GROUPS -> false;
      case SUSTAINED, IDLE -> scrape != null;
      case SPARSE, YEAR, IDENTICAL, CROWD, PROTOBUF -> true;
    };
  }

  private void run(Trial trial, CappedNode capped, Report report)
      throws IOException, InterruptedException {
    String name = trial.name().toLowerCase(Locale.ROOT);
    Path log = logs == null ? null : Files.createDirectories(logs).resolve(name + ".log");
    var node = new TrialNode(capped, leveeFlags, log);
    int more = Objects.requireNonNullElse(repeats, trial == Trial.YEAR ? 0 : USUAL_REPEATS);
    var singles = new SingleQueryTrials(node, report, more);
    var crowds = new CrowdTrials(node, report);
    var retention = new RetentionTrials(node, report, Values.size(free));
    switch (trial) {
      case SPARSE -> singles.sparse(query);
      case GROUPS -> singles.groups();
      case YEAR -> singles.year(yearRows);
      case IDENTICAL -> crowds.identical();
      case CROWD -> crowds.crowd(length(Target.CROWD_LENGTH));
      case PROTOBUF -> singles.protobuf(query);
      case SUSTAINED -> retention.sustained(length(Target.SUSTAINED_LENGTH));
      case IDLE -> retention.idle(length(USUAL_IDLE));
    }
  }

  private Duration length(Duration usual) {
    return duration == null ? usual : Values.duration(duration);
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
