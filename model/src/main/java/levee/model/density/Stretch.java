package levee.model.density;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import levee.protocol.schema.TimeRange;

/** A run of spans that need counting, with the densities to expect at its two ends. */
record Stretch(TimeRange window, double startRowsPerMs, double endRowsPerMs) {

  /** The runs of wanted spans, cut to each of the parts, in order of time. */
  static List<Stretch> find(
      Timeline timeline, List<TimeRange> parts, long nowMs, Predicate<Span> wanted) {
    List<Stretch> found = new ArrayList<>();
    for (TimeRange part : parts) {
      int last = timeline.indexOf(part.endMs() - 1);
      int next = timeline.indexOf(part.fromMs());
      while (next <= last) {
        int first = next;
        while (next <= last && wanted.test(timeline.span(next))) {
          next++;
        }
        if (next == first) {
          next++;
        } else {
          found.add(of(timeline, part, first, next - 1, nowMs));
        }
      }
    }
    return found;
  }

  private static Stretch of(Timeline timeline, TimeRange part, int first, int last, long nowMs) {
    long fromMs = timeline.span(first).fromMs();
    long endMs = timeline.span(last).endMs();
    return new Stretch(
        TimeRange.until(Math.max(fromMs, part.fromMs()), Math.min(endMs, part.endMs())),
        denser(timeline, first, fromMs >= part.fromMs() ? first - 1 : first, nowMs),
        denser(timeline, last, endMs <= part.endMs() ? last + 1 : last, nowMs));
  }

  private static double denser(Timeline timeline, int own, int neighbour, long nowMs) {
    return Math.max(
        orZero(timeline.rowsPerMs(own, nowMs)), orZero(timeline.rowsPerMs(neighbour, nowMs)));
  }

  private static double orZero(double density) {
    return Double.isNaN(density) ? 0 : density;
  }

  double rowsPerMs() {
    return Math.max(startRowsPerMs, endRowsPerMs);
  }

  /** Counting starts where the rows are, or else nearest the present. */
  boolean startsAtEnd() {
    return endRowsPerMs >= startRowsPerMs;
  }
}
