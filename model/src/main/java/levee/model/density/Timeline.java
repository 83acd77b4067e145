package levee.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import levee.protocol.schema.TimeRange;

/**
 * The counts of one series: spans that cover all time, without overlap. Immutable, so that reading
 * takes no lock.
 */
final class Timeline {
  static final Timeline UNKNOWN = new Timeline(List.of(Span.gap(0, TimeRange.ALL.endMs())));

  /** What is left of a span this small is prorated, and is wrong by too few rows to matter. */
  static final long NEGLIGIBLE_ROWS = 256;

  // One array holds three columns, since a million small objects must fit in the memory cap.
  private static final int STARTS = 0;
  private static final int ROWS = 1;
  private static final int FACTS = 2;
  private static final int COLUMNS = 3;
  private static final long LOW_HALF = 0xFFFF_FFFFL;

  private final long[] cells;
  private final int size;
  private final float rowsPerFilledMs;

  Timeline(List<Span> spans) {
    size = spans.size();
    cells = new long[COLUMNS * size];
    double rows = 0;
    double filledMs = 0;
    for (int i = 0; i < size; i++) {
      Span span = spans.get(i);
      rows += (double) span.rows();
      filledMs += span.rows() > 0 ? (double) span.widthMs() : 0;
      cells[STARTS * size + i] = span.fromMs();
      cells[ROWS * size + i] = span.rows();
      cells[FACTS * size + i] =
          Math.min(LOW_HALF, span.expiresAtMs() / 1000)
              | (long) span.written() << 32
              | (long) span.deleted() << 46
              | (span.tracked() ? 1L << 60 : 0);
    }
    rowsPerFilledMs = rows == 0 ? 0 : (float) (rows / filledMs);
  }

  /** The same spans, but with this count in place of whatever they said of its range. */
  List<Span> spansWith(Span count, boolean comparable, long nowMs) {
    List<Span> revised = new ArrayList<>(size + 2);
    for (int i = 0; i < size; i++) {
      Span span = span(i);
      if (span.fromMs() < count.fromMs()) {
        revised.add(
            remainder(
                span,
                span.fromMs(),
                Math.min(span.endMs(), count.fromMs()),
                count,
                comparable,
                nowMs));
      }
      if (span.fromMs() <= count.fromMs() && count.fromMs() < span.endMs()) {
        revised.add(count);
      }
      if (span.endMs() > count.endMs()) {
        revised.add(
            remainder(
                span,
                Math.max(span.fromMs(), count.endMs()),
                span.endMs(),
                count,
                comparable,
                nowMs));
      }
    }
    return revised;
  }

  /** Unless its rows follow from the two counts, a remainder is stale, and so only a hint. */
  private static Span remainder(
      Span span, long fromMs, long endMs, Span count, boolean comparable, long nowMs) {
    long widthMs = endMs - fromMs;
    if (widthMs == span.widthMs()) {
      return span;
    }
    boolean countIsTheRest =
        span.fromMs() <= count.fromMs()
            && count.endMs() <= span.endMs()
            && widthMs + count.widthMs() == span.widthMs();
    if (comparable && countIsTheRest && count.rows() <= span.rows() && !span.isChanged()) {
      return span.resized(fromMs, endMs, span.rows() - count.rows());
    }
    Span prorated = span.resized(fromMs, endMs, Math.round(span.prorated(widthMs)));
    boolean contradicted = count.rows() > span.rows() + span.written() + NEGLIGIBLE_ROWS;
    if (span.rows() > NEGLIGIBLE_ROWS || contradicted) {
      return prorated.expiringBy(nowMs);
    }
    // Any of its rows may be on either side, which widens its bounds as so many changes would.
    return prorated.changed(span.rows(), span.rows());
  }

  /** This, with a change to each span that the range touches. */
  Timeline changing(TimeRange range, UnaryOperator<Span> change) {
    List<Span> spans = spans();
    spans.replaceAll(
        span -> range.overlapMs(span.fromMs(), span.endMs()) == 0 ? span : change.apply(span));
    return new Timeline(spans);
  }

  /** The unbroken parts of the range whose spans pass a test, in order. */
  List<TimeRange> runs(TimeRange range, Predicate<Span> wanted) {
    List<TimeRange> runs = new ArrayList<>();
    int last = indexOf(range.toMs());
    for (int next = indexOf(range.fromMs()); next <= last; next++) {
      int first = next;
      while (next <= last && wanted.test(span(next))) {
        next++;
      }
      if (next > first) {
        runs.add(
            Objects.requireNonNull(range.within(span(first).fromMs(), span(next - 1).endMs())));
      }
    }
    return runs;
  }

  double rowsPerFilledMs() {
    return rowsPerFilledMs;
  }

  int size() {
    return size;
  }

  int heapBytes() {
    return 40 + Long.BYTES * cells.length;
  }

  int indexOf(long timeMs) {
    int found = Arrays.binarySearch(cells, STARTS * size, (STARTS + 1) * size, timeMs);
    return found >= 0 ? found : -found - 2;
  }

  Span span(int index) {
    long facts = cells[FACTS * size + index];
    return new Span(
        cells[STARTS * size + index],
        index + 1 < size ? cells[STARTS * size + index + 1] : TimeRange.ALL.endMs(),
        cells[ROWS * size + index],
        (facts & LOW_HALF) * 1000,
        facts >>> 60 != 0,
        (int) (facts >>> 32) & Span.MAX_CHANGES,
        (int) (facts >>> 46) & Span.MAX_CHANGES);
  }

  List<Span> spans() {
    List<Span> spans = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      spans.add(span(i));
    }
    return spans;
  }
}
