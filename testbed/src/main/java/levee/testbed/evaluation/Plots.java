package levee.testbed.evaluation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.model.cost.Workload;
import levee.protocol.wire.Encoding;
import levee.testbed.evaluation.Chart.Axis;
import levee.testbed.evaluation.Chart.Point;
import levee.testbed.evaluation.Outages.Outcome;
import levee.testbed.evaluation.Outages.Step;

/** The study's four figures. */
final class Plots {
  private static final String BLUE = "#0072b2";
  private static final String ORANGE = "#d55e00";
  private static final String GREY = "#555";

  private final Findings findings;
  private final List<Table.Month> months;
  private final String node;

  private Plots(Findings findings) {
    this.findings = findings;
    this.months = findings.table().months();
    this.node = findings.simulated() ? " (simulated node)" : " (real node)";
  }

  static void write(Findings findings, Path folder) throws IOException {
    var plots = new Plots(findings);
    Files.writeString(folder.resolve("rows-by-month.svg"), plots.rowsByMonth().svg());
    Files.writeString(folder.resolve("memory-against-rows.svg"), plots.memoryAgainstRows().svg());
    Findings.Months asked = findings.months();
    if (asked != null) {
      Files.writeString(folder.resolve("accuracy.svg"), plots.accuracy().svg());
      Files.writeString(folder.resolve("month-by-month.svg"), plots.monthByMonth(asked).svg());
    }
  }

  private Chart rowsByMonth() {
    List<Point> rows = byMonth(i -> true, i -> months.get(i).rows() / 1e3);
    return new Chart("Rows by month, all stations", monthAxis(), yAxis("thousand rows", rows))
        .bars(BLUE, rows);
  }

  private Chart memoryAgainstRows() {
    List<Point> protobuf = allColumns(true, i -> findings.tests().get(i).peakBytes() / 1e6);
    List<Point> ttb = allColumns(false, i -> findings.tests().get(i).peakBytes() / 1e6);
    List<Point> protobufPrice = allColumns(true, i -> findings.estimates().get(i).bytes() / 1e6);
    List<Point> ttbPrice = allColumns(false, i -> findings.estimates().get(i).bytes() / 1e6);
    List<Point> all =
        Stream.of(protobuf, ttb, protobufPrice, ttbPrice).flatMap(List::stream).toList();
    return new Chart(
            "Peak of SELECT * against rows" + node,
            Axis.numbers("thousand rows", 0, all.stream().mapToDouble(Point::x).max().orElse(1)),
            yAxis("MB", all))
        .line("Levee's price, protobuf", ORANGE, false, protobufPrice)
        .dots("measured, protobuf", ORANGE, 3, protobuf)
        .line("Levee's price, TTB", BLUE, false, ttbPrice)
        .dots("measured, TTB", BLUE, 3, ttb);
  }

  private List<Point> allColumns(boolean protobuf, IntToDoubleFunction megabytes) {
    return IntStream.range(0, findings.tests().size())
        .filter(i -> (findings.tests().get(i).query().encoding() == Encoding.PROTOBUF) == protobuf)
        .filter(i -> workload(i).columnsReturned() == workload(i).tableColumns())
        .mapToObj(i -> new Point(workload(i).rowsMatched() / 1e3, megabytes.applyAsDouble(i)))
        .sorted(Comparator.comparingDouble(Point::x))
        .toList();
  }

  private Workload workload(int test) {
    return findings.tests().get(test).query().workload();
  }

  private Chart accuracy() {
    List<List<Point>> lines =
        List.of(
            level(findings.levee().sensitivity()),
            level(findings.levee().specificity()),
            byTraining(Findings.PUBLISHED, Score::sensitivity),
            byTraining(Findings.PUBLISHED, Score::specificity));
    List<Point> all = lines.stream().flatMap(List::stream).toList();
    return new Chart(
            "Accuracy against training" + node,
            Axis.numbers(
                "training queries", 0, all.stream().mapToDouble(Point::x).reduce(1, Math::max)),
            Axis.numbers("%", all.stream().mapToDouble(Point::y).reduce(90, Math::min), 100))
        .line("Levee, sensitivity", BLUE, false, lines.get(0))
        .line("Levee, specificity", BLUE, true, lines.get(1))
        .line("published, sensitivity", ORANGE, false, lines.get(2))
        .line("published, specificity", ORANGE, true, lines.get(3));
  }

  /** Levee is not trained, so its line is level. */
  private List<Point> level(double share) {
    int most =
        findings.rows().stream().mapToInt(Findings.Row::trainingQueries).reduce(1, Math::max);
    return Double.isNaN(share)
        ? List.of()
        : List.of(new Point(0, 100 * share), new Point(most, 100 * share));
  }

  private List<Point> byTraining(String guard, ToDoubleFunction<Score> share) {
    return findings.rows().stream()
        .filter(row -> row.guard().equals(guard))
        .map(row -> new Point(row.trainingQueries(), 100 * share.applyAsDouble(row.score())))
        .filter(point -> !Double.isNaN(point.y()))
        .toList();
  }

  private Chart monthByMonth(Findings.Months asked) {
    List<Point> cap = byMonth(i -> true, i -> asked.headroomBytes() / 1e6);
    List<Point> unguarded = peaks(asked.unguarded(), Outcome.values());
    List<Point> guarded = peaks(asked.guarded(), Outcome.values());
    List<Point> failures =
        Stream.of(asked.unguarded(), asked.guarded())
            .flatMap(steps -> peaks(steps, Outcome.FAILED).stream())
            .toList();
    return new Chart(
            "SELECT * of each month of the fullest station, in protobuf" + node,
            monthAxis(),
            yAxis("peak, MB", Stream.of(cap, unguarded, guarded).flatMap(List::stream).toList()))
        .line("headroom", GREY, true, cap)
        .line("no guard", ORANGE, false, unguarded)
        .line("through Levee", BLUE, false, guarded)
        .dots("node failed", "black", 5, failures)
        .dots("refused", BLUE, 5, peaks(asked.guarded(), Outcome.REFUSED));
  }

  private List<Point> peaks(List<Step> steps, Outcome... outcomes) {
    return byMonth(
        i -> List.of(outcomes).contains(steps.get(i).outcome()),
        i -> steps.get(i).peakBytes() / 1e6);
  }

  private List<Point> byMonth(IntPredicate shown, IntToDoubleFunction value) {
    return IntStream.range(0, months.size())
        .filter(shown)
        .mapToObj(i -> new Point(i, value.applyAsDouble(i)))
        .toList();
  }

  private Axis monthAxis() {
    return new Axis(
        "month",
        -0.5,
        months.size() - 0.5,
        Math.ceil(months.size() / 7.0),
        i -> months.get((int) i).name().toString());
  }

  private static Axis yAxis(String title, List<Point> points) {
    return Axis.numbers(title, 0, points.stream().mapToDouble(Point::y).max().orElse(1));
  }
}
