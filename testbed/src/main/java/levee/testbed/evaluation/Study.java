package levee.testbed.evaluation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.model.cost.LearnedPeaks;
import levee.protocol.wire.Encoding;
import levee.testbed.evaluation.Findings.Row;
import levee.testbed.evaluation.LeveeGuard.Estimate;
import levee.testbed.evaluation.Score.Verdict;
import levee.testbed.process.LeveeProcess;
import org.jspecify.annotations.Nullable;

/** The experiment, step by step. Each query is measured once, and serves every guard. */
final class Study {
  private static final int TRAINING_STEP = 200;
  private static final long MONTHS_HEADROOM_BYTES = 400L << 20;
  private static final int MIN_REPAIRS = 3;

  /**
   * @param calibrationReport where to put the output of {@code levee calibrate}; null to skip it
   */
  record Plan(int tests, int training, long seed, @Nullable Path calibrationReport) {}

  private final Table table;
  private final Plan plan;
  private final Bench bench;
  private final Consumer<String> progress;
  private final List<Row> rows = new ArrayList<>();

  Study(Table table, Plan plan, Bench bench, Consumer<String> progress) {
    this.table = table;
    this.plan = plan;
    this.bench = bench;
    this.progress = progress;
  }

  /**
   * @param stock a node with the same table and Riak's stock limits, if there is one
   */
  Findings run(@Nullable Bench stock) throws IOException, InterruptedException {
    var random = new RandomQueries(table, plan.seed());
    List<Query> testQueries = random.draw(plan.tests());
    List<Query> monthQueries =
        table.months().stream().filter(month -> month.rows() > 0).map(random::month).toList();
    progress.accept("Measuring " + plan.tests() + " test queries");
    List<Measured> tests = bench.measure(testQueries);
    rows.add(
        new Row(
            Findings.NO_GUARD,
            0,
            Score.of(tests, (i, headroom) -> new Verdict(false, tests.get(i).peakBytes()))));
    if (stock != null) {
      progress.accept("Measuring them under Riak's stock limits");
      List<Measured> limited = stock.measure(testQueries);
      Score.Guard limits =
          (i, headroom) -> new Verdict(!limited.get(i).answered(), limited.get(i).peakBytes());
      rows.add(new Row(Findings.STOCK_LIMITS, 0, Score.of(tests, limits)));
    }
    progress.accept("Measuring each month, and " + plan.training() + " training queries");
    List<Measured> samples = bench.measure(monthQueries);
    List<Measured> training = bench.measure(random.draw(plan.training()));
    scorePublished(tests, samples, training);
    List<Estimate> estimates = scoreLevee(tests, training);

    progress.accept("Asking month by month, with and without Levee");
    var outages = new Outages(bench);
    Findings.Months months = monthByMonth(outages);
    boolean simulated = bench.node().simulated();
    if (!simulated) {
      provokeRepairs(outages, tests);
    }
    return new Findings(
        table,
        simulated,
        tests,
        estimates,
        rows,
        months,
        simulated ? List.of() : outages.repairs());
  }

  /** 0, 200 and so on, and all of them. */
  private List<Integer> trainingSizes() {
    return IntStream.concat(
            IntStream.iterate(0, n -> n < plan.training(), n -> n + TRAINING_STEP),
            IntStream.of(plan.training()))
        .boxed()
        .toList();
  }

  private void scorePublished(
      List<Measured> tests, List<Measured> samples, List<Measured> training) {
    for (int size : trainingSizes()) {
      var method =
          new PublishedMethod(
              table.months(),
              Stream.concat(samples.stream(), training.stream().limit(size)).toList());
      List<Long> bytes = tests.stream().map(t -> method.predictBytes(t.query().range())).toList();
      rows.add(new Row(Findings.PUBLISHED, size, Score.ofPredictions(tests, bytes)));
    }
  }

  private List<Estimate> scoreLevee(List<Measured> tests, List<Measured> training)
      throws IOException, InterruptedException {
    progress.accept("Asking Levee");
    bench.rest();
    try (var levee = new LeveeGuard(bench.node())) {
      List<Estimate> untrained = levee.explain(tests);
      rows.add(new Row(Findings.LEVEE, 0, score(tests, untrained)));
      for (int size : trainingSizes().stream().skip(1).toList()) {
        var peaks = training.stream().limit(size).map(Measured::peak).toList();
        levee.teach(new LearnedPeaks(peaks, List.of()));
        rows.add(new Row(Findings.LEVEE, size, score(tests, levee.explain(tests))));
      }
      Path report = plan.calibrationReport();
      if (report != null) {
        progress.accept("Calibrating");
        bench.rest();
        var station = table.series().get(0).station();
        var calibration = levee.calibrate(station.select("*", table.name(), station.span()));
        Files.writeString(report, calibration.report());
        bench.rest();
        levee.teach(calibration.peaks());
        rows.add(new Row(Findings.CALIBRATED, 0, score(tests, levee.explain(tests))));
      }
      return untrained;
    }
  }

  private static Score score(List<Measured> tests, List<Estimate> estimates) {
    return Score.ofPredictions(tests, estimates.stream().map(Estimate::bytes).toList());
  }

  private Findings.Months monthByMonth(Outages outages) throws IOException, InterruptedException {
    Series fullest = table.series().get(0);
    List<Query> queries =
        table.months().stream()
            .map(
                m ->
                    Query.of(table, fullest, m.range(), Query.Shape.ALL_COLUMNS, Encoding.PROTOBUF))
            .toList();
    var address = bench.node().address();
    List<Outages.Step> unguarded = outages.run(address, queries, MONTHS_HEADROOM_BYTES);
    try (var levee =
        LeveeProcess.serve(address, "--budget", (MONTHS_HEADROOM_BYTES >> 20) + "MiB")) {
      return new Findings.Months(
          MONTHS_HEADROOM_BYTES,
          unguarded,
          outages.run(levee.address(), queries, MONTHS_HEADROOM_BYTES));
    }
  }

  /** Readings with no flood may never have killed the node, which leaves its repair untimed. */
  private void provokeRepairs(Outages outages, List<Measured> tests)
      throws IOException, InterruptedException {
    List<Query> largest =
        tests.stream()
            .sorted(Comparator.comparingLong(Measured::peakBytes).reversed())
            .limit(Math.max(0, MIN_REPAIRS - outages.repairs().size()))
            .map(Measured::query)
            .toList();
    outages.run(bench.node().address(), largest, Score.HEADROOMS_BYTES.get(0));
  }
}
