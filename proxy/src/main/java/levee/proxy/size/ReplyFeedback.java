package levee.proxy.size;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.density.Estimate;
import levee.model.density.Series;
import levee.protocol.schema.Column;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.ReplySummary;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Size;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Teaches the row index what a reply shows, and works out what its query really cost. */
public final class ReplyFeedback {
  private static final Logger LOG = LoggerFactory.getLogger(ReplyFeedback.class);
  private static final double[] RATIO_BUCKETS = {0.1, 0.5, 0.8, 0.9, 1.1, 1.25, 2, 10};

  /**
   * A reply is a surprise if it cost twice its price and this much more, unless the price was a
   * guess within a bound.
   */
  private static final long SURPRISE_BYTES = 16_000_000;

  /** Counts whose bounds are this far apart, beside twice the reply's rows, are made anew. */
  private static final long LOOSE_ROWS = 4096;

  /** Fewer rows than these say little of how many groups a column gives. */
  private static final long ROWS_TO_SHOW_GROUPS = 256;

  private final RowSettings settings;
  private final IndexedTables tables;
  private final QuerySizer sizer;
  private final Prober prober;
  private final InstantSource wall;
  private final Executor logWriter;
  private final Metrics.Histogram rowRatios;
  private final Metrics.Counter surprises;
  private volatile long loggedAtMs;

  public ReplyFeedback(
      RowSettings settings,
      IndexedTables tables,
      QuerySizer sizer,
      Prober prober,
      InstantSource wall,
      Executor logWriter,
      Metrics metrics) {
    this.settings = settings;
    this.tables = tables;
    this.sizer = sizer;
    this.prober = prober;
    this.wall = wall;
    this.logWriter = logWriter;
    this.rowRatios =
        metrics.histogram(
            "levee_rows_actual_to_predicted_ratio",
            "Rows returned over rows predicted, for plain SELECTs of counted ranges.",
            RATIO_BUCKETS);
    this.surprises =
        metrics.counter("levee_surprises_total", "Replies that cost far more than their estimate.");
  }

  /** For a reply that is no error. Only a plain SELECT's shows how many rows the node handled. */
  public PricedQuery.Usage onReply(Size size, ReplySummary reply) {
    Scan scan = size.scan();
    Shape shape = scan.shape();
    if (shape.kind() != Shape.Kind.ROWS
        || shape.offset() > 0
        || reply.rows() >= shape.limit().orElse(Long.MAX_VALUE)) {
      return new PricedQuery.Usage(size.price(), null);
    }
    double rowBytes = learnWidth(size, reply);
    onCount(size, reply.rows(), false);
    long estimate = Math.max(1, size.rows().estimate());
    long perQuantum =
        Math.round(
            (double) size.workload().rowsPerQuantum() * (double) reply.rows() / (double) estimate);
    Workload actual =
        Workloads.of(scan, size.upstream(), reply.rows(), perQuantum, rowBytes, Double.NaN);
    Price price = sizer.price(scan, actual, size.sqlBytes());
    if (price.bytes() > 2 * size.price().bytes() + SURPRISE_BYTES
        && (size.rows().basis() == Size.Basis.COUNTED || price.bytes() > size.bound().bytes())) {
      onSurprise(size, reply.rows(), price);
    }
    boolean foreseen = size.rows().basis() == Size.Basis.COUNTED && !shape.buffered();
    if (foreseen && size.rows().estimate() > 0) {
      rowRatios.observe((double) reply.rows() / (double) estimate);
    }
    return new PricedQuery.Usage(price, foreseen ? actual : null);
  }

  /**
   * Takes a slice whose reply has been read, and returns what it has shown.
   *
   * @param rows that passed the filters of the whole, which need not be those of the reply
   * @param exactly whether the index must have this very count, and not only one that agrees
   */
  public RowTotals onSlice(Scan whole, Size size, ReplySummary reply, long rows, boolean exactly) {
    Scan scan = size.scan();
    Shape.Kind kind = scan.shape().kind();
    if (whole.isFilteredByLevee()) {
      record(scan.withFilters(whole.filters()), size, rows, exactly);
    } else if (exactly || kind != Shape.Kind.ROWS) {
      onCount(size, rows, exactly);
    }
    if (kind == Shape.Kind.GROUPS
        && rows >= ROWS_TO_SHOW_GROUPS
        && !Workloads.hasGroupsByRange(scan)) {
      tables.series(scan).table().onGroups(Workloads.groupingKey(scan), reply.rows(), rows);
    }
    boolean showsWidth = kind == Shape.Kind.ROWS && rows > 0;
    double rowBytes = showsWidth ? RowWidths.ofReply(scan, size.upstream(), reply) : 0;
    boolean telling = hasEveryColumn(scan) || rowBytes > RowWidths.NARROW_BYTES;
    return new RowTotals(
        rows, telling ? rowBytes * (double) rows : 0, rows / Math.max(1, scan.quanta()));
  }

  /**
   * For a scan that was refused on its probe alone, so that its next probe waits as a large query.
   */
  public void onUnread(Size size) {
    if (!size.scan().filtered() && size.rows().evident() > size.rows().recorded()) {
      tables
          .series(size.scan())
          .onHint(IndexedTables.range(size.scan()), size.rows().evident(), wall.millis());
    }
  }

  private void onCount(Size size, long rows, boolean exactly) {
    Scan scan = size.scan();
    record(scan, size, rows, exactly);
    if (size.probeTime() != null && !scan.filtered() && !exactly) {
      prober.onRowsKnown(scan, size.probeTime(), rows);
    }
  }

  /** Most replies agree with the index, and rebuilding its counts for each would gain nothing. */
  private void record(Scan scan, Size size, long rows, boolean exactly) {
    long nowMs = wall.millis();
    TimeRange range = IndexedTables.range(scan);
    Series series = tables.matched(scan);
    Estimate known = series.estimate(range, nowMs);
    boolean agrees = known.counted() && Math.abs(rows - known.rows()) <= 64 + rows / 10;
    boolean bounds = known.tracked() && known.atMost() <= 2 * rows + LOOSE_ROWS;
    if (known.counted() && rows > known.atMost() + LOOSE_ROWS) {
      // The series has changed behind Levee's back.
      tables.series(scan).expire(TimeRange.ALL, nowMs);
      series = tables.matched(scan);
    }
    if (exactly || !agrees || (settings.trustCounts() && !bounds)) {
      series.onCount(range, rows, nowMs);
      if (series.changes() != size.seriesChanges()) {
        series.untrack(range);
      }
    }
  }

  /** Some of the columns give only a floor on the width, and so correct it only upwards. */
  private double learnWidth(Size size, ReplySummary reply) {
    Scan scan = size.scan();
    double known = size.workload().rowBytes();
    if (reply.rows() == 0) {
      return known;
    }
    double seen = RowWidths.ofReply(scan, size.upstream(), reply);
    List<Column> columns = scan.shape().columns();
    if (hasEveryColumn(scan) || (seen > known && Set.copyOf(columns).size() == columns.size())) {
      tables.series(scan).onRowBytes(seen);
      return seen;
    }
    return known;
  }

  private static boolean hasEveryColumn(Scan scan) {
    return scan.shape().columns().equals(scan.schema().columns());
  }

  private void onSurprise(Size size, long rows, Price actual) {
    surprises.increment();
    long nowMs = wall.millis();
    if (nowMs - loggedAtMs >= 1000) {
      loggedAtMs = nowMs;
      logWriter.execute(
          () ->
              LOG.warn(
                  "a reply was far above its estimate: table={} rows={} estimated_rows={} bytes={} estimated_bytes={}",
                  new TextNode(size.scan().schema().name()),
                  rows,
                  size.rows().estimate(),
                  actual.bytes(),
                  size.price().bytes()));
    }
  }
}
