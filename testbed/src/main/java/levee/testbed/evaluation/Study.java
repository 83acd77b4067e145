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
import levee.protocol.wire.Encoding;
import levee.testbed.evaluation.Findings.Row;
import levee.testbed.evaluation.LeveeAdmin.Estimate;
import levee.testbed.evaluation.Score.Verdict;
import levee.testbed.process.LeveeProcess;
import org.jspecify.annotations.Nullable;

/** The experiment, step by step. A query is measured once in each encoding that a guard needs. */
final class Study {
  private static final int TRAINING_STEP = 200;
  private static final long MONTHS_HEADROOM_BYTES = 400L << 20;
  private static final int MIN_REPAIRS = 3;

  /**
   * @param leveeOnly skips the other guards, the protobuf peaks and the month-by-month run
   * @param calibrationReport where to put the output of {@code levee calibrate}; null to skip it
   */
  record Plan(
      int tests,
      List<Long> headroomsBytes,
      int training,
      boolean leveeOnly,
      long seed,
      @Nullable Path calibrationReport) {}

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
    progress.accept("Measuring " + plan.tests() + " test queries in TTB");
    List<Measured> inTtb = bench.measure(testQueries.stream().map(Query::inTtb).toList());
    List<Measured> tests = plan.leveeOnly() ? inTtb : inOwnEncoding(testQueries, inTtb);
    if (!plan.leveeOnly()) {
      scoreOtherGuards(tests, stock, random);
    }
    var outages = new Outages(bench);
    scoreLevee(testQueries, inTtb, outages);
    progress.accept("Asking Levee to explain each");
    List<Estimate> estimates = LeveeAdmin.explain(bench.node(), tests);

    Findings.Months months = plan.leveeOnly() ? null : monthByMonth(outages);
    boolean simulated = bench.node().simulated();
    if (!simulated && !plan.leveeOnly()) {
      provokeRepairs(outages, tests);
    }
    return new Findings(
        table,
        simulated,
        plan.headroomsBytes().size(),
        tests,
        estimates,
        rows,
        months,
        simulated ? List.of() : outages.repairs());
  }

  private List<Measured> inOwnEncoding(List<Query> queries, List<Measured> inTtb)
      throws IOException, InterruptedException {
    progress.accept("Measuring those that are protobuf");
    var tests = new ArrayList<>(inTtb);
    for (int i = 0; i < queries.size(); i++) {
      if (queries.get(i).encoding() == Encoding.PROTOBUF) {
        tests.set(i, bench.measure(List.of(queries.get(i))).get(0));
      }
    }
    return tests;
  }

  private void scoreOtherGuards(List<Measured> tests, @Nullable Bench stock, RandomQueries random)
      throws IOException, InterruptedException {
    Score.Guard none = (i, headroom) -> new Verdict(false, tests.get(i).peakBytes());
    rows.add(new Row(Findings.NO_GUARD, 0, Score.of(tests, plan.headroomsBytes(), none)));
    if (stock != null) {
      progress.accept("Measuring them under Riak's stock limits");
      List<Measured> limited = stock.measure(tests.stream().map(Measured::query).toList());
      Score.Guard limits =
          (i, headroom) -> new Verdict(!limited.get(i).answered(), limited.get(i).peakBytes());
      rows.add(new Row(Findings.STOCK_LIMITS, 0, Score.of(tests, plan.headroomsBytes(), limits)));
    }
    progress.accept("Measuring each month, and " + plan.training() + " training queries");
    List<Query> monthQueries =
        table.months().stream().filter(month -> month.rows() > 0).map(random::month).toList();
    List<Measured> samples = bench.measure(monthQueries);
    List<Measured> training = bench.measure(random.draw(plan.training()));
    scorePublished(tests, samples, training);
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
      rows.add(
          new Row(
              Findings.PUBLISHED, size, Score.ofPredictions(tests, plan.headroomsBytes(), bytes)));
    }
  }

  private void scoreLevee(List<Query> queries, List<Measured> inTtb, Outages outages)
      throws IOException, InterruptedException {
    progress.accept("Sending each through Levee at " + plan.headroomsBytes().size() + " headrooms");
    try (var levees = new LeveeVerdicts(bench, outages, plan.headroomsBytes())) {
      levees.start();
      rows.add(new Row(Findings.LEVEE, 0, levees.score(queries, inTtb)));
    }
    Path report = plan.calibrationReport();
    if (report == null) {
      return;
    }
    progress.accept("Calibrating, and sending them again");
    var station = table.series().get(0).station();
    var calibration =
        LeveeAdmin.calibrate(bench.node(), station.select("*", table.name(), station.span()));
    Files.writeString(report, calibration.report());
    bench.rest();
    try (var levees = new LeveeVerdicts(bench, outages, plan.headroomsBytes())) {
      levees.start();
      levees.teach(calibration.peaks());
      rows.add(new Row(Findings.CALIBRATED, 0, levees.score(queries, inTtb)));
    }
  }

  private Findings.Months monthByMonth(Outages outages) throws IOException, InterruptedException {
    progress.accept("Asking month by month, with and without Levee");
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
    outages.run(bench.node().address(), largest, plan.headroomsBytes().get(0));
  }
}
