package levee.proxy.size;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import levee.model.density.Count;
import levee.model.density.CountPlan;
import levee.model.density.Estimate;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Expr;
import org.jspecify.annotations.Nullable;

/**
 * Counts a series of a table with no quantum, which Riak reads whole whatever the query.
 *
 * <p>The count needs a bound to be priced at. A scan whose filter rejects every row takes next to
 * no memory, and its time gives one: no node passes over more than so many rows a second, and any
 * delay only makes the bound safer. If the partition may be too large, but the query limits a
 * timestamp of the local key, that range is counted in filtered windows instead.
 */
final class PartitionCounter implements Counter {
  private static final int TIMINGS = 16;

  /** So few windows take less time than timing the partition might. */
  private static final int FEW_WINDOWS = 8;

  /** A scan slower than this many times the allowed time is not slow by chance. */
  private static final int HOPELESS = 8;

  private static final int MAX_WINDOWS = 256;
  private static final int MAX_FETCHED_ROWS = 256;

  private final CountSender sender;
  private final IndexedScan subject;
  private final SizeRequest request;
  private final double scanRowsPerNano;
  private long bound = Long.MAX_VALUE;
  private int timings;
  private @Nullable Bounds uncounted;
  private long rowsInWindows;
  private long rowsToFetch;
  private boolean done;

  private record Bounds(String column, TimeRange window) {}

  PartitionCounter(
      CountSender sender, IndexedScan subject, SizeRequest request, double scanRowsPerSecond) {
    this.sender = sender;
    this.subject = subject;
    this.request = request;
    scanRowsPerNano = scanRowsPerSecond / 1e9;
    TableSchema schema = subject.scan().schema();
    Estimate known = subject.estimate(sender.nowMs());
    if (schema.localKey().size() == schema.seriesColumns().size()) {
      bound = 1;
    } else if (known.unknownMs() == 0) {
      bound = known.atMost() + known.atMost() / 2 + CountPlan.SMALL_ROWS;
    }
    uncounted = subject.filtered() ? bounds(schema, subject.scan().filters()) : null;
  }

  /** The rows that the partition may hold, if they are too many to count. */
  OptionalLong uncountableRows() {
    return done || bound == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(bound);
  }

  @Override
  public @Nullable CompletableFuture<?> next() {
    if (rowsToFetch > 0) {
      return fetch();
    }
    if (done) {
      return null;
    }
    long safeRows = sender.safeRows(subject, request);
    long mostRows = sender.mostRows(subject, request);
    boolean timed = timings >= TIMINGS || (timings > 3 && bound / HOPELESS > mostRows);
    if (bound <= safeRows || (timed && bound <= mostRows)) {
      return count(null, bound).thenAccept(result -> record(CountStatements.rows(result)));
    }
    double safeMs = (double) safeRows / subject.series().table().configuredRowsPerMs();
    Bounds rest = uncounted;
    double windows = rest == null ? Double.MAX_VALUE : (double) rest.window().widthMs() / safeMs;
    if (rest != null && (windows <= FEW_WINDOWS || (timed && windows <= MAX_WINDOWS))) {
      return countWindow(rest, rest.window().part(false, safeMs), safeRows);
    }
    return timed ? null : time();
  }

  private CompletableFuture<?> time() {
    TableSchema schema = subject.scan().schema();
    String key = schema.localKey().get(schema.localKey().size() - 1).column().name();
    long startNanos = sender.nanos();
    // Without the query's own filters, which might let the node skip rows faster.
    IndexedScan unfiltered =
        new IndexedScan(subject.scan(), subject.series(), subject.window(), false);
    var sql =
        CountStatements.select(
            unfiltered, null, List.of(Expr.COUNT_ALL), new Condition.NullTest(key, true));
    return sender
        .run(subject, request, sql, IndexedTables.PARTITION, 1, true)
        .thenRun(
            () -> {
              timings++;
              double rows = scanRowsPerNano * (double) (sender.nanos() - startNanos);
              bound = Math.min(bound, (long) rows + 1);
            });
  }

  private CompletableFuture<?> countWindow(Bounds rest, TimeRange window, long maxRows) {
    return count(CountStatements.within(rest.column(), window), maxRows)
        .thenAccept(
            result -> {
              rowsInWindows += CountStatements.rows(result);
              if (window.equals(rest.window())) {
                record(rowsInWindows);
              } else {
                TimeRange left = TimeRange.until(window.endMs(), rest.window().endMs());
                uncounted = new Bounds(rest.column(), left);
              }
            });
  }

  private CompletableFuture<Result> count(@Nullable Condition also, long maxRows) {
    var sql = CountStatements.select(subject, null, List.of(Expr.COUNT_ALL), also);
    return sender.run(subject, request, sql, IndexedTables.PARTITION, maxRows, true);
  }

  private void record(long rows) {
    done = true;
    subject
        .series()
        .onCount(IndexedTables.PARTITION, Count.of(rows, IndexedTables.PARTITION), sender.nowMs());
    rowsToFetch = Double.isNaN(subject.series().rowBytes()) && rows <= MAX_FETCHED_ROWS ? rows : 0;
  }

  /** No part of a partition can be fetched alone, so only a small one shows the rows' width. */
  private CompletableFuture<?> fetch() {
    long rows = rowsToFetch;
    rowsToFetch = 0;
    var sql = CountStatements.select(subject, null, List.of(Expr.ALL), null);
    return sender
        .run(subject, request, sql, IndexedTables.PARTITION, rows, false)
        .thenAccept(result -> RowSampler.learn(subject, result))
        .exceptionally(failure -> null);
  }

  /** The range that the filters allow the first timestamp of the local key after the series. */
  private static @Nullable Bounds bounds(TableSchema schema, List<Condition> filters) {
    String time =
        schema.localKey().stream()
            .skip(schema.seriesColumns().size())
            .map(key -> key.column().name())
            .filter(name -> schema.columns().contains(new Column(name, ColumnType.TIMESTAMP)))
            .findFirst()
            .orElse(null);
    long fromMs = 0;
    long toMs = Long.MAX_VALUE;
    for (Condition filter : filters) {
      if (filter instanceof Condition.Comparison comparison
          && comparison.column().equals(time)
          && comparison.value() instanceof Value.Int limit) {
        fromMs = comparison.operator().holds(-1) ? fromMs : Math.max(fromMs, limit.value());
        toMs = comparison.operator().holds(1) ? toMs : Math.min(toMs, limit.value());
      }
    }
    return time == null
        ? null
        : new Bounds(time, new TimeRange(fromMs, Math.max(fromMs, toMs)).clamped());
  }

  @Override
  public boolean refinesEstimate() {
    return false;
  }

  @Override
  public boolean isBusy() {
    return rowsToFetch > 0;
  }
}
