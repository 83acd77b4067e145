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

  /** A stale count is a hint for this many times as long as it was fresh, and is then forgotten. */
  private static final int HINT_LIVES = 7;

  /** This object, its id, the key's header, and the cache's entry, node, table slot and sketch. */
  private static final int FIXED_BYTES = 56 + 24 + 24 + 160;

  private final SeriesId id;
  private final @Nullable Series whole;
  private final Consumer<Series> onResized;
  private volatile Timeline timeline;
  private volatile @Nullable PendingWrites writes;
  private volatile @Nullable WrittenRows writtenRows;
  private volatile int missedWrites;
  private volatile int changes;
  private volatile float rowBytes = Float.NaN;
  private volatile List<Filtered> filters = List.of();

  private record Filtered(String filter, Series series) {}

  Series(SeriesId id, Timeline timeline, Consumer<Series> onResized, @Nullable Series whole) {
    this.id = id;
    this.timeline = timeline;
    this.onResized = onResized;
    this.whole = whole;
    this.missedWrites = id.table.missedWrites();
  }

  public TableDensity table() {
    return id.table;
  }

  /** The range must be {@linkplain TimeRange#clamped clamped}, here and below. */
  public Estimate estimate(TimeRange range, long nowMs) {
    Estimate estimate = new EstimateBuilder(timeline(), range, id.table.quantumMs(), nowMs).build();
    return estimate.counted() || !forgetOld(range, nowMs) ? estimate : estimate(range, nowMs);
  }

  /** The mean density of the counts that found any rows, stale ones too; 0 if there are none. */
  public double rowsPerFilledMs() {
    return timeline().rowsPerFilledMs();
  }

  /** About how many rows have been written there through this Levee, to within a few thousand. */
  public synchronized long writtenWithin(TimeRange range) {
    return writtenRows == null ? 0 : writtenRows.within(range);
  }

  /** Whether no part of it has been counted, not even as empty. */
  public boolean isUncounted() {
    Timeline counts = timeline();
    return counts.size() == 1 && counts.span(0).isGap();
  }

  /** The parts of the range that fresh counts cover. */
  public List<TimeRange> counted(TimeRange range, long nowMs) {
    return timeline().runs(range, span -> span.isFresh(nowMs));
  }

  /** The parts of the range that must be counted for its rows to be known exactly. */
  public List<TimeRange> inexact(TimeRange range, long nowMs) {
    return timeline()
        .runs(
            range,
            span ->
                !span.isFresh(nowMs)
                    || span.isChanged()
                    || (span.rows() > 0
                        && range.overlapMs(span.fromMs(), span.endMs()) < span.widthMs()));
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
  public void onCount(TimeRange range, long rows, long nowMs) {
    long expiresAtMs = (nowMs + id.table.maxAgeMs() + 999) / 1000 * 1000;
    synchronized (this) {
      if (writtenRows != null) {
        writtenRows.onCount(range, rows);
      }
    }
    record(new Span(range.fromMs(), range.endMs(), rows, expiresAtMs, true, 0, 0), nowMs);
  }

  /** Takes a rough figure, which will only ever serve as an estimate. */
  public void onHint(TimeRange range, long rows, long nowMs) {
    record(new Span(range.fromMs(), range.endMs(), rows, nowMs / 1000 * 1000, false, 0, 0), nowMs);
  }

  private void record(Span count, long nowMs) {
    synchronized (root()) {
      // Neither a hint nor a count that holds pending writes can be subtracted from an older count.
      boolean comparable = count.tracked() && root().writes == null;
      timeline =
          new Timeline(
              Compaction.of(
                  timeline.spansWith(count, comparable, nowMs), nowMs, forgottenMs(nowMs)));
    }
    onResized.accept(root());
  }

  private long forgottenMs(long nowMs) {
    return Math.max(0, nowMs - HINT_LIVES * id.table.maxAgeMs());
  }

  private boolean forgetOld(TimeRange range, long nowMs) {
    long forgottenMs = forgottenMs(nowMs);
    if (timeline
        .runs(range, span -> !span.isGap() && span.expiresAtMs() <= forgottenMs)
        .isEmpty()) {
      return false;
    }
    synchronized (root()) {
      timeline = new Timeline(Compaction.of(timeline.spans(), nowMs, forgottenMs));
    }
    return true;
  }

  /** Makes the counts that touch a range stale, so that they are made again. */
  public synchronized void expire(TimeRange range, long nowMs) {
    timeline = timeline.changing(range, span -> span.expiringBy(nowMs));
    filters = List.of();
  }

  /** Takes rows put or deleted somewhere in the range. They widen its bounds until a recount. */
  public void onChange(TimeRange range, int written, int deleted) {
    boolean grew;
    synchronized (this) {
      changes = changes + 1;
      PendingWrites before = writes;
      PendingWrites after = PendingWrites.note(before, range, written, deleted, id.table);
      writes = after;
      // A first change to counted rows is reported too, so that it gets saved.
      grew = before == null ? timeline.size() > 1 : !after.equals(before);
      if (written > 0) {
        WrittenRows all = writtenRows == null ? new WrittenRows() : writtenRows;
        grew |= all.add(range, written, id.table) || writtenRows == null;
        writtenRows = all;
      }
    }
    if (grew) {
      onResized.accept(this);
    }
  }

  /** A number that differs whenever the series may have been written to in between. */
  public int changes() {
    return root().changes + id.table.missedWrites();
  }

  /** The counts that touch the range may have missed writes. */
  public void untrack(TimeRange range) {
    synchronized (root()) {
      timeline = timeline.changing(range, Span::untracked);
    }
  }

  /** Its counts, with all writes so far. */
  Timeline timeline() {
    Series root = root();
    if (root.writes != null || root.missedWrites != id.table.missedWrites()) {
      root.catchUp();
    }
    return timeline;
  }

  private synchronized void catchUp() {
    PendingWrites pending = writes;
    int missed = id.table.missedWrites();
    List<Series> all = new ArrayList<>(List.of(this));
    filters.forEach(filtered -> all.add(filtered.series()));
    for (Series each : all) {
      Timeline written = pending == null ? each.timeline : pending.applyTo(each.timeline);
      each.timeline =
          missed == missedWrites ? written : written.changing(TimeRange.ALL, Span::untracked);
    }
    writes = null;
    missedWrites = missed;
  }

  /** The mean width of its rows; NaN if none was seen. */
  public double rowBytes() {
    return root().rowBytes;
  }

  /** Takes the mean of some rows. Wider rows are believed at once, and narrower ones slowly. */
  public void onRowBytes(double bytes) {
    float known = root().rowBytes;
    root().rowBytes = (float) (bytes < known ? known + (bytes - known) / 4 : bytes);
  }

  private Series root() {
    return whole == null ? this : whole;
  }

  SeriesId id() {
    return id;
  }

  Saved.Counts saved() {
    return new Saved.Counts(id.table.name(), id.key.clone(), rowBytes, timeline().spans());
  }

  /** Room for one cluster of writes is always counted, so a first write need not weigh again. */
  int heapBytes() {
    PendingWrites pending = writes;
    int bytes = FIXED_BYTES + id.key.length + timeline.heapBytes();
    bytes += pending == null ? PendingWrites.HEAP_BYTES : pending.heapBytes();
    WrittenRows written = writtenRows;
    bytes += written == null ? 0 : written.heapBytes();
    for (Filtered filtered : filters) {
      bytes += 2 * filtered.filter().length() + filtered.series().heapBytes();
    }
    return bytes;
  }
}
