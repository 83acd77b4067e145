package levee.model.density;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Where in time a series' rows have been written, whether or not any count covers them. A row that
 * is overwritten is counted again. Guarded by its series' lock.
 */
final class WrittenRows {
  /** Rows are placed so many at a time, which is finely in a burst and roughly elsewhere. */
  private static final int BATCH_ROWS = 2048;

  private static final int FIXED_BYTES = 24 + PendingWrites.MOST_HEAP_BYTES;
  private static final int STRETCH_BYTES = 48;

  private record Stretch(long fromMs, long endMs, long rows) {
    double within(TimeRange range) {
      return (double) rows * (double) range.overlapMs(fromMs, endMs) / widthMs();
    }

    double widthMs() {
      return (double) (endMs - fromMs);
    }

    Stretch joined(Stretch other) {
      return new Stretch(
          Math.min(fromMs, other.fromMs), Math.max(endMs, other.endMs), rows + other.rows);
    }

    /** The rows that the denser of the two would seem to have lost, were they joined. */
    double misplacedRows(Stretch other) {
      Stretch both = joined(other);
      double rowsPerMs = (double) both.rows / both.widthMs();
      return Math.max(
          (double) rows - rowsPerMs * widthMs(), (double) other.rows - rowsPerMs * other.widthMs());
    }
  }

  /** In the order of their starts. They may overlap. */
  private volatile List<Stretch> stretches = List.of();

  private @Nullable PendingWrites unplaced;

  /** Says whether it now takes another amount of heap. */
  boolean add(TimeRange range, int rows, TableDensity table) {
    int before = heapBytes();
    unplaced =
        PendingWrites.note(unplaced, range, rows, 0, table).withoutThoseOf(BATCH_ROWS, this::place);
    return heapBytes() != before;
  }

  private void place(TimeRange range, long rows) {
    List<Stretch> all = new ArrayList<>(stretches);
    all.add(new Stretch(range.fromMs(), range.endMs(), rows));
    all.sort(Comparator.comparingLong(Stretch::fromMs));
    int best = -1;
    double least = all.size() > Compaction.MAX_SPANS ? Double.POSITIVE_INFINITY : BATCH_ROWS / 2.0;
    for (int i = 0; i + 1 < all.size(); i++) {
      double misplaced = all.get(i).misplacedRows(all.get(i + 1));
      if (misplaced < least) {
        best = i;
        least = misplaced;
      }
    }
    if (best >= 0) {
      all.set(best, all.get(best).joined(all.remove(best + 1)));
    }
    stretches = List.copyOf(all);
  }

  /** A count shows how many of the rows that were written inside its range were overwrites. */
  void onCount(TimeRange range, long rows) {
    if (stretches.stream().anyMatch(stretch -> isOvercounted(stretch, range, rows))) {
      stretches =
          stretches.stream()
              .map(s -> isOvercounted(s, range, rows) ? new Stretch(s.fromMs, s.endMs, rows) : s)
              .toList();
    }
  }

  private static boolean isOvercounted(Stretch stretch, TimeRange range, long rows) {
    return stretch.rows > rows
        && range.fromMs() <= stretch.fromMs
        && stretch.endMs <= range.endMs();
  }

  long within(TimeRange range) {
    double rows = 0;
    for (Stretch stretch : stretches) {
      rows += stretch.within(range);
    }
    return (long) rows;
  }

  int heapBytes() {
    return FIXED_BYTES + STRETCH_BYTES * stretches.size();
  }
}
