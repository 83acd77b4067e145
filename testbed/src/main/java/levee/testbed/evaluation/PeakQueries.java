package levee.testbed.evaluation;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import levee.model.cost.Workload;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.testbed.evaluation.Query.Shape;

/** Draws queries of every shape, whose sizes are spread evenly on a logarithmic scale. */
final class PeakQueries {
  private static final double LEAST_BYTES = 15e6;
  private static final double USUAL_MOST_BYTES = 600e6;
  private static final double MOST_BYTES = 1500e6;
  private static final double LARGE_SHARE = 0.06;

  /** The query buffer sorts all its rows again for each quantum, and fails a call after 5 s. */
  private static final long MAX_BUFFERED_ROWS = 120_000;

  private static final long MAX_BUFFERED_CELLS = 600_000;
  private static final long MAX_BUFFERED_ROWS_BY_QUANTA = 10_000_000;

  /** So that a short station gives its whole span only now and then. */
  private static final int TRIES = 3;

  private static final List<Shape> SHAPES =
      List.of(
          Shape.ALL_COLUMNS,
          Shape.COUNT,
          Shape.SORTED_FIRST,
          Shape.ALL_COLUMNS,
          Shape.ONE_MEASUREMENT,
          Shape.MEDIAN,
          Shape.ALL_COLUMNS,
          Shape.HOURLY,
          Shape.SORTED,
          Shape.ALL_COLUMNS,
          Shape.GROUP_PER_ROW,
          Shape.FIRST,
          Shape.ALL_COLUMNS,
          Shape.ONE_GROUP,
          Shape.PERCENTILE,
          Shape.ALL_COLUMNS,
          Shape.ONE_MEASUREMENT,
          Shape.BUCKET_PER_ROW,
          Shape.SORTED_FIRST);

  private final Table table;
  private final Random random;

  PeakQueries(Table table, long seed) {
    this.table = table;
    this.random = new Random(31 * seed + table.name().hashCode());
  }

  /** A longer list starts with a shorter one's queries. */
  List<Query> draw(int count) {
    var queries = new ArrayList<Query>();
    for (int i = 0; i < count; i++) {
      double bytes =
          random.nextDouble() < LARGE_SHARE
              ? between(USUAL_MOST_BYTES, MOST_BYTES)
              : between(LEAST_BYTES, USUAL_MOST_BYTES);
      Encoding encoding = random.nextInt(3) == 0 ? Encoding.PROTOBUF : Encoding.TTB;
      queries.add(draw(SHAPES.get(i % SHAPES.size()), encoding, bytes));
    }
    return queries;
  }

  private Query draw(Shape shape, Encoding encoding, double bytes) {
    Query query = drawOnce(shape, encoding, bytes);
    for (int i = 1; i < TRIES && roughBytes(query.workload()) < bytes / 2; i++) {
      Query other = drawOnce(shape, encoding, bytes);
      query = roughBytes(other.workload()) > roughBytes(query.workload()) ? other : query;
    }
    return query;
  }

  /** From a time in the first tenth of a station's span. */
  private Query drawOnce(Shape shape, Encoding encoding, double bytes) {
    Series series = table.series().get(random.nextInt(table.series().size()));
    TimeRange span = series.station().span();
    long fromMs = span.fromMs() + random.nextLong(1 + (span.toMs() - span.fromMs()) / 10);
    TimeRange range =
        new TimeRange(fromMs, span.toMs())
            .longest(
                false,
                part -> fits(Query.of(table, series, part, shape, encoding).workload(), bytes));
    return Query.of(table, series, range == null ? span : range, shape, encoding);
  }

  private static boolean fits(Workload workload, double bytes) {
    long buffered = workload.buffered() ? workload.rowsMatched() : 0;
    return roughBytes(workload) <= bytes
        && buffered <= MAX_BUFFERED_ROWS
        && buffered * workload.columnsReturned() <= MAX_BUFFERED_CELLS
        && buffered * workload.quanta() <= MAX_BUFFERED_ROWS_BY_QUANTA;
  }

  /** Only sizes the queries. Levee's own model would make them change with every fit. */
  private static double roughBytes(Workload w) {
    double row = 400 + 100.0 * w.tableColumns() + 2 * w.rowBytes();
    double returnedRow = 200 + 100.0 * w.columnsReturned() + 2 * w.returnedRowBytes();
    return row * (double) (w.rowsMatched() + 2 * w.rowsPerQuantum())
        + (w.buffered() ? 2 * returnedRow * (double) w.rowsMatched() : 0)
        + (returnedRow + (w.protobuf() ? 800.0 * w.columnsReturned() : 0))
            * (double) w.rowsReturned();
  }

  private double between(double least, double most) {
    return least * Math.pow(most / least, random.nextDouble());
  }
}
