package levee.testbed.standin.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import levee.protocol.schema.RiakVersion;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Costs work like the most similar of the runs measured on a real node of its version, scaled to
 * its size. Nothing is fitted, so that agreement with Levee's regression is evidence and not a
 * tautology.
 */
public final class MeasuredRuns {
  /** Repeats of one query on the real node varied by 5 to 10%. */
  private static final double NOISE = 0.075;

  private static final int NEIGHBOURS = 4;

  /** Smaller runs reused resident memory, and many of them measured 0. */
  private static final long MIN_ROWS = 3000;

  private static final long MIN_BUFFERED_ROWS = 1000;

  record Run(Work work, Cost cost) {}

  private record Neighbour(Run run, double distance) {}

  private final List<Run> runs;

  public MeasuredRuns(RiakVersion version) {
    this(load(version));
  }

  MeasuredRuns(List<Run> measured) {
    runs = measured.stream().filter(MeasuredRuns::largeEnough).toList();
  }

  private static boolean largeEnough(Run run) {
    long minRows = run.work().kind() == Work.Kind.BUFFERED ? MIN_BUFFERED_ROWS : MIN_ROWS;
    return run.work().rowsMatched() >= minRows && run.cost().peakBytes() > 0;
  }

  /** The cost of one run of this work: the typical cost, with the measured noise. */
  public Cost draw(Work work, RandomGenerator random) {
    Cost typical = typical(work);
    return new Cost(
        (long) (typical.peakBytes() * Math.exp(NOISE * random.nextGaussian())),
        typical.workNanos());
  }

  /** The geometric mean of the neighbours' scaled costs, weighted by nearness. */
  Cost typical(Work work) {
    if (work.rowsMatched() == 0) {
      return new Cost(0, 0);
    }
    List<Neighbour> nearest =
        runs.stream()
            .filter(run -> run.work().kind() == work.kind())
            .map(run -> new Neighbour(run, distance(work, run.work())))
            .sorted(Comparator.comparingDouble(Neighbour::distance))
            .limit(NEIGHBOURS)
            .toList();
    double weights = 0;
    double logBytes = 0;
    double logNanos = 0;
    for (Neighbour neighbour : nearest) {
      double weight = 1 / (0.2 + neighbour.distance());
      double scale = size(work) / size(neighbour.run().work());
      weights += weight;
      logBytes += weight * Math.log(scale * neighbour.run().cost().peakBytes());
      logNanos += weight * Math.log(scale * neighbour.run().cost().workNanos());
    }
    return new Cost((long) Math.exp(logBytes / weights), (long) Math.exp(logNanos / weights));
  }

  /** What the cost of similar work is proportional to: rows, or the cells of a protobuf reply. */
  private static double size(Work work) {
    return work.rowsMatched() * (1 + protobufCellsPerRow(work));
  }

  private static double protobufCellsPerRow(Work work) {
    return work.protobuf() ? returnedShare(work) * work.columnsReturned() : 0;
  }

  private static double returnedShare(Work work) {
    return (double) work.rowsReturned() / work.rowsMatched();
  }

  private static double distance(Work a, Work b) {
    return 0.5 * logRatio((double) a.rowsMatched(), (double) b.rowsMatched())
        + 0.5 * logRatio((double) a.rowsPerQuantum(), (double) b.rowsPerQuantum())
        + logRatio(a.tableColumns(), b.tableColumns())
        + 0.5 * logRatio(50 + a.rowBytes(), 50 + b.rowBytes())
        + 3 * logRatio(1 + protobufCellsPerRow(a), 1 + protobufCellsPerRow(b))
        + 3 * Math.abs(returnedShare(a) - returnedShare(b));
  }

  private static double logRatio(double a, double b) {
    return Math.abs(Math.log(a / b));
  }

  static List<Run> load(RiakVersion version) {
    String name =
        switch (version) {
          case TS_1_5 -> "runs-1.5.2.csv";
          case TS_3_0 -> "/levee/model/cost/peaks-3.0.0.csv";
        };
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    var file = Objects.requireNonNull(MeasuredRuns.class.getResource(name));
    try (CSVParser parser = CSVParser.parse(file, UTF_8, format)) {
      return parser.stream().map(MeasuredRuns::run).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Run run(CSVRecord line) {
    return new Run(
        new Work(
            kind(line),
            Boolean.parseBoolean(line.get("protobuf")),
            Long.parseLong(line.get("rows_matched")),
            Long.parseLong(line.get("rows_per_quantum")),
            Integer.parseInt(line.get("table_columns")),
            Double.parseDouble(line.get("row_bytes")),
            Long.parseLong(line.get("rows_returned")),
            Integer.parseInt(line.get("columns_returned"))),
        new Cost(
            Long.parseLong(line.get("peak_bytes")),
            MILLISECONDS.toNanos(Long.parseLong(line.get("millis")))));
  }

  private static Work.Kind kind(CSVRecord line) {
    if (Boolean.parseBoolean(line.get("buffered"))) {
      return Work.Kind.BUFFERED;
    }
    return line.get("kind").equals("ROWS") ? Work.Kind.ROWS : Work.Kind.AGGREGATE;
  }
}
