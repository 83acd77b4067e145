package levee.proxy.size;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import levee.model.density.Count;
import levee.model.density.CountPlan;
import levee.model.density.TableDensity;
import levee.protocol.result.Result;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a few of the rows that a count has found, to learn their width and how many values each
 * column takes. It does so after the 1st, 4th, 16th … count that finds any.
 */
final class RowSampler {
  static final long ROWS = 100;

  /** All that is fetched while nothing is known of a table's width. */
  private static final long FIRST_ROWS = 4;

  private static final double MAX_BYTES = 100_000;
  private static final int ROWS_TO_SHOW_GROUPS = 30;

  private final CountSender sender;
  private final IndexedScan subject;
  private final SizeRequest request;
  private long finds;
  private long dueAt;
  private @Nullable Count place;
  private boolean placeIsSampled;

  RowSampler(CountSender sender, IndexedScan subject, SizeRequest request) {
    this.sender = sender;
    this.subject = subject;
    this.request = request;
    dueAt = subject.series().hasOwnRowBytes() && !lacksGroups() ? 4 : 1;
  }

  private boolean lacksGroups() {
    TableDensity table = subject.series().table();
    return subject.scan().shape().groupBy().stream()
        .anyMatch(column -> Double.isNaN(table.groupsPerRow(column)));
  }

  /** A comb's rows are too few to sample, unless the count after it cannot be priced otherwise. */
  void onCounted(Count count, boolean combed) {
    if (count.rows() > 0 && (combed ? isBlind() : ++finds >= dueAt)) {
      dueAt = combed ? dueAt : 4 * finds;
      place = count;
      placeIsSampled = combed;
    }
  }

  private boolean isBlind() {
    return Double.isNaN(subject.series().rowBytes());
  }

  boolean isDue() {
    return place != null;
  }

  /** A failure loses only the sample. */
  CompletableFuture<?> sample() {
    Count count = place;
    if (count == null) {
      throw new IllegalStateException("no sample is due");
    }
    place = null;
    boolean blind = isBlind();
    double rows = blind ? FIRST_ROWS : Math.min(ROWS, MAX_BYTES / Workloads.rowBytes(subject));
    double plausible = subject.series().outlook(sender.nowMs()).plausibleRowsPerMs();
    TimeRange found = new TimeRange(count.firstMs(), count.lastMs()).clamped();
    // Where a burst could make the sample large, it is sized for the highest density.
    boolean wary = blind || placeIsSampled || count.rows() > 8 * CountPlan.SMALL_ROWS;
    double density = (double) count.rows() / (double) found.widthMs();
    TimeRange window = found.part(false, rows / (wary ? Math.max(density, plausible) : density));
    long maxRows = (long) (plausible * (double) window.widthMs() + rows);
    maxRows = placeIsSampled ? maxRows : Math.min(maxRows, count.rows());
    var sql = CountStatements.select(subject, window, List.of(Expr.ALL), null);
    return sender
        .run(subject, request, sql, window, maxRows, false)
        .thenAccept(
            result -> {
              learn(subject, result);
              if (blind && !isBlind() && !placeIsSampled) {
                place = count;
              }
            })
        .exceptionally(failure -> null);
  }

  static void learn(IndexedScan subject, Result result) {
    TableSchema schema = subject.scan().schema();
    List<List<Value>> rows = result.rows();
    if (rows.isEmpty() || rows.get(0).size() != schema.columns().size()) {
      return;
    }
    subject.series().onRowBytes(rows.stream().mapToInt(Workloads::valueBytes).average().orElse(0));
    if (rows.size() >= ROWS_TO_SHOW_GROUPS && !subject.filtered()) {
      IntStream.range(0, schema.columns().size())
          .forEach(
              i -> {
                long values = rows.stream().map(row -> row.get(i)).distinct().count();
                String column = schema.columns().get(i).name();
                subject.series().table().onGroups(column, values, rows.size());
              });
    }
  }
}
