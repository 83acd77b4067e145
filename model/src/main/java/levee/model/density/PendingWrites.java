package levee.model.density;

import java.util.function.ObjLongConsumer;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Writes and deletes that have not reached a timeline yet, as a short list of clusters. Noting one
 * is cheap; the timeline is rebuilt only when it is next read. Guarded by its series' lock.
 */
final class PendingWrites {
  static final int HEAP_BYTES = 48;

  private static final int MAX_CLUSTERS = 3;

  static final int MOST_HEAP_BYTES = MAX_CLUSTERS * HEAP_BYTES;

  private @Nullable PendingWrites older;
  private long fromMs;
  private long endMs;
  private int written;
  private int deleted;

  private PendingWrites(TimeRange window, @Nullable PendingWrites older) {
    this.older = older;
    fromMs = window.fromMs();
    endMs = window.endMs();
  }

  /** Notes a change, and returns the new head of the list. */
  static PendingWrites note(
      @Nullable PendingWrites head,
      TimeRange window,
      int written,
      int deleted,
      TableDensity table) {
    PendingWrites nearest = null;
    int clusters = 0;
    for (PendingWrites cluster = head; cluster != null; cluster = cluster.older) {
      clusters++;
      if (nearest == null || cluster.distanceMs(window) < nearest.distanceMs(window)) {
        nearest = cluster;
      }
    }
    boolean apart =
        nearest == null
            || (clusters < MAX_CLUSTERS && nearest.distanceMs(window) > table.quantumMs());
    PendingWrites cluster = nearest == null || apart ? new PendingWrites(window, head) : nearest;
    cluster.add(window, written, deleted);
    return head == null || apart ? cluster : head;
  }

  /** Negative if they overlap. */
  private long distanceMs(TimeRange window) {
    return Math.max(window.fromMs() - endMs, fromMs - window.endMs());
  }

  private void add(TimeRange window, int moreWritten, int moreDeleted) {
    fromMs = Math.min(fromMs, window.fromMs());
    endMs = Math.max(endMs, window.endMs());
    written = sum(written, moreWritten);
    deleted = sum(deleted, moreDeleted);
  }

  private static int sum(int a, int b) {
    return (int) Math.min(Integer.MAX_VALUE, (long) a + b);
  }

  /** Hands over each cluster that has had this many writes, and returns the list of the others. */
  @Nullable PendingWrites withoutThoseOf(int rows, ObjLongConsumer<TimeRange> taker) {
    older = older == null ? null : older.withoutThoseOf(rows, taker);
    if (written < rows) {
      return this;
    }
    taker.accept(TimeRange.until(fromMs, endMs), written);
    return older;
  }

  int heapBytes() {
    return HEAP_BYTES + (older == null ? 0 : older.heapBytes());
  }

  Timeline applyTo(Timeline timeline) {
    Span first = timeline.span(timeline.indexOf(fromMs));
    Timeline changed =
        first.isGap() && first.endMs() >= endMs
            ? timeline
            : timeline.changing(
                TimeRange.until(fromMs, endMs), span -> span.changed(written, deleted));
    return older == null ? changed : older.applyTo(changed);
  }
}
