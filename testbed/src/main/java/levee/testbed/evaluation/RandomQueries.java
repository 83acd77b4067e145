package levee.testbed.evaluation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.testbed.evaluation.Query.Shape;

/**
 * Draws queries, and never the same statement twice. Stations are drawn in proportion to their
 * rows: drawn evenly, most queries would be so small that any guard would look specific.
 */
final class RandomQueries {
  /** About 1.5 GB. Larger queries are dangerous at every headroom, and could take the machine. */
  private static final long MAX_PROTOBUF_CELLS = 600_000;

  private static final long MAX_ROWS = 400_000;

  /** Riak's default {@code max_quanta_span}. */
  private static final long MAX_QUANTA = 5000;

  private static final int MAX_TRIES = 10_000;

  private final Table table;
  private final Random random;
  private final Set<String> drawn = new HashSet<>();

  RandomQueries(Table table, long seed) {
    this.table = table;
    this.random = new Random(seed);
  }

  /** Ranges between two times drawn evenly from the station's span. */
  List<Query> draw(int count) {
    var queries = new ArrayList<Query>();
    for (int tries = 0; queries.size() < count; tries++) {
      if (tries > MAX_TRIES + 100L * count) {
        throw new IllegalArgumentException(
            "these readings do not allow " + count + " different queries of a safe size");
      }
      Series series = series();
      TimeRange span = series.station().span();
      long oneMs = random.nextLong(span.fromMs(), span.toMs() + 1);
      long otherMs = random.nextLong(span.fromMs(), span.toMs() + 1);
      var range = new TimeRange(Math.min(oneMs, otherMs), Math.max(oneMs, otherMs));
      Query query = Query.of(table, series, range, shape(), encoding());
      if (oneMs != otherMs && runnable(query) && drawn.add(query.sql())) {
        queries.add(query);
      }
    }
    return queries;
  }

  /** All columns of one month, of a station that has rows in it. */
  Query month(Table.Month month) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      Query query = Query.of(table, series(), month.range(), Shape.ALL_COLUMNS, encoding());
      if (query.workload().rowsMatched() > 0 && runnable(query)) {
        return query;
      }
    }
    return Query.of(table, table.series().get(0), month.range(), Shape.COUNT, Encoding.TTB);
  }

  private static boolean runnable(Query query) {
    var workload = query.workload();
    long cells = workload.rowsReturned() * workload.columnsReturned();
    return workload.rowsMatched() <= MAX_ROWS
        && workload.quanta() <= MAX_QUANTA
        && (!workload.protobuf() || cells <= MAX_PROTOBUF_CELLS);
  }

  private Series series() {
    long row = random.nextLong(table.rows());
    for (Series series : table.series()) {
      row -= series.station().rows();
      if (row < 0) {
        return series;
      }
    }
    throw new IllegalStateException("the stations' rows do not add up");
  }

  private Shape shape() {
    int percent = random.nextInt(100);
    if (percent < 60) {
      return Shape.ALL_COLUMNS;
    }
    if (percent < 75) {
      return Shape.ONE_MEASUREMENT;
    }
    if (percent < 90) {
      return Shape.COUNT;
    }
    return percent < 95 ? Shape.ONE_GROUP : Shape.GROUP_PER_ROW;
  }

  private Encoding encoding() {
    return random.nextBoolean() ? Encoding.PROTOBUF : Encoding.TTB;
  }
}
