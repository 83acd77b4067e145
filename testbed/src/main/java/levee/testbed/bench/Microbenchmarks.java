package levee.testbed.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Objects;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks, each in a JVM of its own with the launcher's flags. */
final class Microbenchmarks {
  private static final int WARM_UPS = 3;

  private final Comparison.Plan plan;

  Microbenchmarks(Comparison.Plan plan) {
    this.plan = plan;
  }

  /** Errors are JMH's 99.9% confidence intervals. */
  void run(PrintWriter out) throws IOException {
    out.println(
        "| series | rows in the range | bounds | µs to parse, predict and reserve | bytes allocated |");
    out.println("|--:|--:|---|--:|--:|");
    decide(100_000, 90, false, out);
    decide(1_000_000, 90, false, out);
    decide(100_000, 900, false, out);
    decide(100_000, 90, true, out);
    Result<?> speed = secondary(run(options(TranscodingBenchmark.class)), "megabytes");
    out.printf(
        Locale.ROOT,
        "%nTranscoding: %.0f ± %.0f MB of TTB a second.%n%n",
        speed.getScore(),
        speed.getScoreError());
  }

  private void decide(int series, int rows, boolean dated, PrintWriter out) throws IOException {
    RunResult run =
        run(
            options(DecisionBenchmark.class)
                .param("series", Integer.toString(series))
                .param("rows", Integer.toString(rows))
                .param("dated", Boolean.toString(dated))
                .addProfiler(GCProfiler.class));
    out.printf(
        Locale.ROOT,
        "| %,d | %d | %s | %.2f ± %.2f | %,.0f |%n",
        series,
        rows,
        dated ? "dates" : "numbers",
        run.getPrimaryResult().getScore(),
        run.getPrimaryResult().getScoreError(),
        secondary(run, "gc.alloc.rate.norm").getScore());
  }

  private ChainedOptionsBuilder options(Class<?> benchmark) {
    return new OptionsBuilder()
        .include(benchmark.getName())
        .forks(1)
        .jvmArgsAppend("-XX:+UseSerialGC", "-Xms2g", "-Xmx2g", "-Xmn32m")
        .warmupIterations(WARM_UPS)
        .warmupTime(TimeValue.milliseconds(plan.warmUp().toMillis() / WARM_UPS))
        .measurementIterations(plan.rounds())
        .measurementTime(TimeValue.milliseconds(plan.length().toMillis()))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  private static RunResult run(ChainedOptionsBuilder options) throws IOException {
    try {
      return new Runner(options.build()).runSingle();
    } catch (RunnerException e) {
      throw new IOException("a microbenchmark failed: " + e.getMessage(), e);
    }
  }

  private static Result<?> secondary(RunResult run, String name) {
    return Objects.requireNonNull(run.getSecondaryResults().get(name), name);
  }
}
