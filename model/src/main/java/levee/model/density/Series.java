package levee.model.density;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one series, or of its rows that pass one filter. Safe for any thread; reading
 * takes no lock unless the series has been written to since it was last read.
 */
public final class Series {
  private static final int MAX_FILTERS = 8;

  /** This object, its id, the key's header, and the cache's entry, node, table slot and sketch. */
  private static final int FIXED_BYTES = 48 + 24 + 24 + 160;

  private final SeriesId id;
  private final @Nullable Series whole;
  private final Consumer<Series> onResized;
  private volatile Timeline timeline;
  private volatile @Nullable PendingWrites changes;
  private volatile float rowBytes = Float.NaN;
  private volatile List<Filtered> filters = List.of();

  private record Filtered(String filter, Series series) {}

  Series(SeriesId id, Timeline timeline, Consumer<Series> onResized, @Nullable Series whole) {
    this.id = id;
    this.timeline = timeline;
    this.onResized = onResized;
    this.whole = whole;
  }

  public TableDensity table() {
    return id.table;
  }

  public CountContext outlook(long nowMs) {
    return id.table.outlook(nowMs);
  }

  /** Its counts, with all writes so far. */
  public Timeline timeline(long nowMs) {
    Series root = root();
    if (root.changes != null) {
      root.applyChanges(nowMs);
    }
    return timeline;
  }

  /** The rows that pass a filter, counted apart. Only the latest few filters are kept. */
  public Series filtered(String filter) {
    Series known = filteredIfKnown(filter);
    return known != null ? known : addFilter(filter);
  }

  public @Nullable Series filteredIfKnown(String filter) {
    for (Filtered filtered : filters) {
      if (filtered.filter().equals(filter)) {
        return filtered.series();
      }
    }
    return null;
  }

  private synchronized Series addFilter(String filter) {
    Series series = new Series(id, Timeline.UNKNOWN, onResized, this);
    List<Filtered> kept = new ArrayList<>(filters);
    kept.add(0, new Filtered(filter, series));
    filters = List.copyOf(kept.subList(0, Math.min(MAX_FILTERS, kept.size())));
    return series;
  }

  /** Takes an exact count. Writes noted while it ran stay pending, as it may have missed them. */
  public void onCount(TimeRange window, Count count, long nowMs) {
    id.table.onRows(count.rows(), count.lastMs() - count.firstMs() + 1);
    synchronized (root()) {
      timeline = timeline.withCount(window, count, outlook(nowMs));
    }
    onResized.accept(root());
  }

  /** Takes the size of a reply that held every row of the window. */
  public void onReply(TimeRange window, long rows, long nowMs) {
    id.table.onRows(rows, window.widthMs());
    Timeline before = timeline(nowMs);
    Timeline after = before.withReply(window, rows, outlook(nowMs));
    if (!after.equals(before)) {
      synchronized (root()) {
        timeline =
            timeline.equals(before) ? after : timeline.withReply(window, rows, outlook(nowMs));
      }
      onResized.accept(root());
    }
  }

  /** Takes the size of a reply that held some of the window's rows: it can only show too few. */
  public void onPartialReply(TimeRange window, long rows, long nowMs) {
    Estimate estimate = timeline(nowMs).estimateTrustingStale(window, outlook(nowMs));
    if (rows > estimate.atMost() && ReplyCounts.surprises(estimate, rows)) {
      // A surprising reply is never kept as a count.
      onReply(window, rows, nowMs);
    }
  }

  /** Makes the counts that touch a window stale, so that they are made again. */
  public void expire(TimeRange window, long nowMs) {
    synchronized (root()) {
      timeline = new TimelineEditor(timeline, outlook(nowMs)).expire(window).done();
      filters = List.of();
    }
  }

  /** Takes rows put or deleted somewhere in the window. They widen its bounds until a recount. */
  public void onChange(TimeRange window, int written, int deleted) {
    boolean grew;
    synchronized (this) {
      PendingWrites before = changes;
      PendingWrites after = PendingWrites.note(before, window, written, deleted, id.table);
      changes = after;
      // A first change to counted rows is reported too, so that it gets saved.
      grew = before == null ? timeline.size() > 1 : !after.equals(before);
    }
    if (grew) {
      onResized.accept(this);
    }
  }

  private synchronized void applyChanges(long nowMs) {
    PendingWrites pending = changes;
    if (pending != null) {
      CountContext outlook = outlook(nowMs);
      timeline = pending.applyTo(timeline, outlook);
      for (Filtered filtered : filters) {
        filtered.series().timeline = pending.applyTo(filtered.series().timeline, outlook);
      }
      changes = null;
    }
  }

  /** The mean width of its rows, else the table's, else NaN. */
  public double rowBytes() {
    float own = root().rowBytes;
    return Float.isNaN(own) ? id.table.rowBytes() : own;
  }

  public boolean hasOwnRowBytes() {
    return !Float.isNaN(root().rowBytes);
  }

  /** Takes the mean of some rows. */
  public void onRowBytes(double bytes) {
    root().rowBytes = (float) blend(root().rowBytes, bytes);
    id.table.onRowBytes(bytes);
  }

  /** Wider rows are believed fast and narrower ones slowly. */
  static double blend(double known, double seen) {
    return Double.isNaN(known) ? seen : known + (seen - known) * (seen > known ? 0.5 : 0.2);
  }

  /** The unfiltered series, if this is a filtered one. */
  @Nullable Series whole() {
    return whole;
  }

  private Series root() {
    return whole == null ? this : whole;
  }

  SeriesId id() {
    return id;
  }

  long quantumMs() {
    return id.table.quantumMs();
  }

  Saved.Counts saved(long nowMs) {
    return new Saved.Counts(id.table.name(), id.key.clone(), rowBytes, timeline(nowMs).spans());
  }

  void restoreRowBytes(float bytes) {
    rowBytes = bytes;
  }

  /** Room for one cluster of changes is always counted, so a first write need not weigh again. */
  int heapBytes() {
    PendingWrites pending = changes;
    int bytes = FIXED_BYTES + id.key.length + timeline.heapBytes();
    bytes += pending == null ? PendingWrites.HEAP_BYTES : pending.heapBytes();
    for (Filtered filtered : filters) {
      bytes += 2 * filtered.filter().length() + filtered.series().heapBytes();
    }
    return bytes;
  }
}
