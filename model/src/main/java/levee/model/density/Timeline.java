package levee.model.density;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.TimeRange;

/**
 * The counts of one series: spans that cover all time, without overlap. Immutable, so that reading
 * takes no lock. A sum over fresh spans takes logarithmic time.
 */
public final class Timeline {
  public static final Timeline UNKNOWN = of(List.of(Span.gap(0, TimeRange.ALL.endMs())), 1);

  /*
   * One array holds five columns, since a million small objects must fit in the memory cap. NODES
   * and LEAVES together are a bottom-up segment tree of summaries. A summary has the rows of the
   * fullest quantum in its high half, and in its low half the second until which all of its spans
   * can be summed without a closer look.
   */
  private static final int STARTS = 0;
  private static final int SUMS = 1;
  private static final int FACTS = 2;
  private static final int NODES = 3;
  private static final int LEAVES = 4;
  private static final int COLUMNS = 5;
  private static final long LOW_HALF = 0xFFFF_FFFFL;

  /** A burst larger than this in an uneven span is assumed to lie within one quantum. */
  private static final long BURST_ROWS = 8192;

  private final long[] cells;
  private final int size;

  private Timeline(int size) {
    this.size = size;
    cells = new long[COLUMNS * size];
  }

  static Timeline of(List<Span> spans, long quantumMs) {
    Timeline timeline = new Timeline(spans.size());
    timeline.fill(spans, quantumMs);
    return timeline;
  }

  private void fill(List<Span> spans, long quantumMs) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      Span span = spans.get(i);
      sum += span.rows();
      cells[STARTS * size + i] = span.fromMs();
      cells[SUMS * size + i] = sum;
      cells[FACTS * size + i] =
          Math.min(LOW_HALF, span.expiresAtMs() / 1000)
              | (long) span.written() << 32
              | (long) span.deleted() << 46
              | (long) span.checks() << 60
              | (span.ahead() ? 1L << 62 : 0);
    }
    for (int i = 0; i < size; i++) {
      Span span = spans.get(i);
      long fullest = Math.min(Integer.MAX_VALUE, fullestQuantum(span, quantumMs));
      long until = span.isChanged() ? 0 : cells[FACTS * size + i] & LOW_HALF;
      cells[LEAVES * size + i] = fullest << 32 | until;
    }
    int tree = NODES * size;
    for (int i = size - 1; i > 0; i--) {
      cells[tree + i] = combine(cells[tree + 2 * i], cells[tree + 2 * i + 1]);
    }
  }

  private long fullestQuantum(Span span, long quantumMs) {
    if (span.rows() == 0) {
      return 0;
    }
    double inside =
        !span.isEven() && span.rows() > BURST_ROWS
            ? (double) span.rows()
            : span.prorated(Math.min(quantumMs, span.widthMs()));
    double atEnds =
        Math.max(quantumAt(span.fromMs(), quantumMs), quantumAt(span.endMs() - 1, quantumMs));
    return Math.round(Math.max(1, Math.max(inside, atEnds)));
  }

  private double quantumAt(long timeMs, long quantumMs) {
    long start = timeMs - timeMs % quantumMs;
    return rowsBefore(Math.min(start + quantumMs, TimeRange.ALL.endMs())) - rowsBefore(start);
  }

  private double rowsBefore(long timeMs) {
    int index = indexOf(timeMs);
    Span span = span(index);
    return (double) rows(0, index) + span.prorated(timeMs - span.fromMs());
  }

  /** Estimates with stale counts as no more than hints. */
  public Estimate estimate(TimeRange window, CountContext outlook) {
    return new EstimateBuilder(this, window, outlook, false).total();
  }

  /** Estimates with stale counts taken as true, for when there is no time to count again. */
  public Estimate estimateTrustingStale(TimeRange window, CountContext outlook) {
    return new EstimateBuilder(this, window, outlook, true).total();
  }

  /** This, with what a count of the window found. */
  public Timeline withCount(TimeRange window, Count count, CountContext outlook) {
    return new TimelineEditor(this, outlook).count(window, count).done();
  }

  /** This, with what a reply that held all rows of the window teaches; most often unchanged. */
  public Timeline withReply(TimeRange window, long rows, CountContext outlook) {
    return ReplyCounts.learn(this, window, rows, outlook);
  }

  int size() {
    return size;
  }

  int heapBytes() {
    return 40 + Long.BYTES * cells.length;
  }

  int indexOf(long timeMs) {
    int low = 0;
    int high = size - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (cells[STARTS * size + middle] <= timeMs) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  Span span(int index) {
    long facts = cells[FACTS * size + index];
    return new Span(
        cells[STARTS * size + index],
        index + 1 < size ? cells[STARTS * size + index + 1] : TimeRange.ALL.endMs(),
        rows(index, index + 1),
        (facts & LOW_HALF) * 1000,
        (int) (facts >>> 60) & 3,
        facts >>> 62 != 0,
        (int) (facts >>> 32) & Span.MAX_CHANGES,
        (int) (facts >>> 46) & Span.MAX_CHANGES);
  }

  List<Span> spans() {
    List<Span> spans = new ArrayList<>(size + 4);
    for (int i = 0; i < size; i++) {
      spans.add(span(i));
    }
    return spans;
  }

  /** The density of a span, or NaN if there is no such span or it is not known. */
  double rowsPerMs(int index, long nowMs) {
    if (index < 0 || index >= size) {
      return Double.NaN;
    }
    Span span = span(index);
    return span.isKnown(nowMs) ? span.rowsPerMs() : Double.NaN;
  }

  /** The rows of the spans from {@code first} up to but not including {@code end}. */
  long rows(int first, int end) {
    return sumBefore(end) - sumBefore(first);
  }

  private long sumBefore(int index) {
    return index == 0 ? 0 : cells[SUMS * size + index - 1];
  }

  long summary(int first, int end) {
    long summary = LOW_HALF;
    int tree = NODES * size;
    for (int low = first + size, high = end + size; low < high; low >>= 1, high >>= 1) {
      if ((low & 1) == 1) {
        summary = combine(summary, cells[tree + low++]);
      }
      if ((high & 1) == 1) {
        summary = combine(summary, cells[tree + --high]);
      }
    }
    return summary;
  }

  static long fullestOf(long summary) {
    return summary >>> 32;
  }

  static long exactUntilMs(long summary) {
    return (summary & LOW_HALF) * 1000;
  }

  private static long combine(long a, long b) {
    return Math.max(a >>> 32, b >>> 32) << 32 | Math.min(a & LOW_HALF, b & LOW_HALF);
  }
}
