package levee.model.density;

import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Writes and deletes that have not reached a timeline yet, as a short list of clusters. Noting one
 * is cheap; the timeline is rebuilt only when it is next read. Guarded by its series' lock.
 */
final class PendingWrites {
  static final int HEAP_BYTES = 48;

  private static final int MAX_CLUSTERS = 3;

  private final @Nullable PendingWrites older;
  private long fromMs;
  private long endMs;
  private int written;
  private int deleted;

  /** Rows that cannot be overwrites of others here, since they lay outside all before them. */
  private int distinct;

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
    cluster.add(window, written, deleted, apart || cluster.distanceMs(window) >= 0);
    table.onRows(cluster.distinct, cluster.endMs - cluster.fromMs);
    return head == null || apart ? cluster : head;
  }

  /** Negative if they overlap. */
  private long distanceMs(TimeRange window) {
    return Math.max(window.fromMs() - endMs, fromMs - window.endMs());
  }

  private void add(TimeRange window, int moreWritten, int moreDeleted, boolean outside) {
    fromMs = Math.min(fromMs, window.fromMs());
    endMs = Math.max(endMs, window.endMs());
    written = sum(written, moreWritten);
    deleted = sum(deleted, moreDeleted);
    distinct = outside ? sum(distinct, moreWritten) : distinct;
  }

  private static int sum(int a, int b) {
    return (int) Math.min(Integer.MAX_VALUE, (long) a + b);
  }

  int heapBytes() {
    return HEAP_BYTES + (older == null ? 0 : older.heapBytes());
  }

  Timeline applyTo(Timeline timeline, CountContext outlook) {
    TimelineEditor revision = null;
    for (PendingWrites next = this; next != null; next = next.older) {
      PendingWrites cluster = next;
      Span first = timeline.span(timeline.indexOf(cluster.fromMs));
      if (!first.isGap() || first.endMs() < cluster.endMs) {
        revision = revision == null ? new TimelineEditor(timeline, outlook) : revision;
        revision.change(
            TimeRange.until(cluster.fromMs, cluster.endMs),
            span -> span.changed(cluster.written, cluster.deleted));
      }
    }
    return revision == null ? timeline : revision.done();
  }
}
