package levee.testbed.firstsight;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import levee.proxy.config.Values;
import levee.testbed.measure.CappedNode;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandInSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** {@code levee testbed firstsight}. It fails if a reply is wrong or the node passes its cap. */
@Command(
    name = "firstsight",
    sortOptions = false,
    description = "Measure a new Levee, at its defaults, on series that it has never seen.")
public final class FirstSightCommand implements Callable<Integer> {
  private static final int MAX_SERIES = 1000;
  private static final int MAX_WARM_UP = 100_000;

  enum Part {
    UNSAFE,
    HARMLESS,
    LIMIT,
    SEVEN_YEARS
  }

  static final class PartConverter implements ITypeConverter<Part> {
    @Override
    public Part convert(String text) {
      try {
        return Part.valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_'));
      } catch (IllegalArgumentException unknown) {
        throw new TypeConversionException("expected unsafe, harmless, limit or seven-years");
      }
    }
  }

  @Option(
      names = "--parts",
      split = ",",
      converter = PartConverter.class,
      description = "unsafe, harmless, limit, seven-years. Default: all.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  @Option(
      names = "--budget",
      description =
          "Free memory for harmless and limit; the others set their own (${DEFAULT-VALUE}).")
  String budget = "600MB";

  @Option(
      names = "--prometheus",
      description = "Levee reads free memory from a real Prometheus. Default: a fixed budget.")
  boolean prometheus;

  @Option(names = "--scrape", description = "Prometheus's scrape interval (${DEFAULT-VALUE}).")
  String scrape = "5s";

  @Option(
      names = "--series",
      description =
          "Series for each harmless query of a month; quicker ones get more, and slower ones fewer"
              + " (${DEFAULT-VALUE}).")
  int series = 40;

  @Option(
      names = "--warm-up",
      description =
          "Other queries that each Levee gets first, in harmless and limit (${DEFAULT-VALUE}).")
  int warmUpQueries;

  @Option(
      names = "--fresh",
      description = "Restart the node for each new Levee; a real one needs --restart.")
  boolean fresh;

  @Mixin NodeOptions nodeOptions = new NodeOptions();

  FirstSightCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    long freeBytes = Values.size(budget);
    Duration interval = Values.duration(scrape);
    require(series >= 1 && series <= MAX_SERIES, "--series must be from 1 to " + MAX_SERIES);
    require(
        warmUpQueries >= 0 && warmUpQueries <= MAX_WARM_UP,
        "--warm-up must be from 0 to " + MAX_WARM_UP);
    require(interval.toMillis() >= 100, "--scrape must be at least 100ms");
    require(
        !prometheus || PrometheusProcess.installed(), "--prometheus needs prometheus on the PATH");
    var out = new PrintWriter(System.out, true, Charset.defaultCharset());
    var warmUp = new WarmUp(warmUpQueries);
    boolean acceptable = true;
    try (TestNode opened =
            nodeOptions.open(new StandInSettings(StandInSettings.Limits.RAISED, 1, 1));
        var node = new CappedNode(opened, fresh, prometheus ? interval : null)) {
      out.printf(
          "A %s node, and %s. Rise is that of its resident memory.%n",
          opened.simulated() ? "simulated" : "real", node.headroomSource());
      for (Part part : parts) {
        out.println();
        acceptable &=
            switch (part) {
              case UNSAFE -> new UnsafeInputs(node, out).run();
              case HARMLESS -> new HarmlessQueries(node, out, freeBytes, warmUp, series).run();
              case LIMIT -> new LimitQueries(node, out, freeBytes, warmUp).run();
              case SEVEN_YEARS -> new SevenYears(node, out).run();
            };
      }
    }
    return acceptable ? 0 : 1;
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
