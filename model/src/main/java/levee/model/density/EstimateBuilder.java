package levee.model.density;

import levee.protocol.schema.TimeRange;

/** Adds up the spans that a window touches, prorating those at its ends. */
final class EstimateBuilder {
  /** How far from its share of the rows a part of an even span may be. */
  private static final double EVEN_ERROR = 0.01;

  private static final double EVEN_ERROR_ROWS = 2;

  /** Since it was last counted, a live series may have sped up this much. */
  private static final double SURGE = 4;

  /** And one that was idle may have woken to this part of the highest plausible density. */
  private static final double WAKING = 1.0 / 32;

  /** Writers' clocks may run this far ahead of Levee's. */
  private static final long SKEW_MS = 5000;

  private static final double MAX_ROWS = 1e15;

  private final Timeline timeline;
  private final TimeRange window;
  private final CountContext outlook;
  private final boolean trustStale;
  private double rows;
  private double atLeast;
  private double interpolated;

  private double atMost;
  private double perQuantum;
  private double guessedPerQuantum;
  private double estimatedPerQuantum;
  private long unknownMs;

  EstimateBuilder(Timeline timeline, TimeRange window, CountContext outlook, boolean trustStale) {
    this.timeline = timeline;
    this.window = window;
    this.outlook = outlook;
    this.trustStale = trustStale;
  }

  Estimate total() {
    int first = timeline.indexOf(window.fromMs());
    int last = timeline.indexOf(window.endMs() - 1);
    add(first);
    if (last > first) {
      addWhole(first + 1, last);
      add(last);
    }
    long most = whole(Math.ceil(atMost));
    long least = whole(atLeast);
    return new Estimate(
        Math.max(least, whole(rows + 0.5)),
        least,
        whole(atLeast + interpolated),
        most,
        Math.min(most, whole(Math.ceil(perQuantum + guessedPerQuantum))),
        whole(Math.max(perQuantum, estimatedPerQuantum)),
        unknownMs);
  }

  /** Halves the run until its parts are fresh, so a few doubtful spans do not make it linear. */
  private void addWhole(int first, int end) {
    if (first == end) {
      return;
    }
    long summary = timeline.summary(first, end);
    if (Timeline.exactUntilMs(summary) > outlook.nowMs()) {
      double sum = (double) timeline.rows(first, end);
      rows += sum;
      atLeast += sum;
      atMost += sum;
      perQuantum = Math.max(perQuantum, (double) Timeline.fullestOf(summary));
    } else if (end - first == 1) {
      add(first);
    } else {
      addWhole(first, (first + end) >>> 1);
      addWhole((first + end) >>> 1, end);
    }
  }

  private void add(int index) {
    Span span = timeline.span(index);
    long overlapMs = window.overlapMs(span.fromMs(), span.endMs());
    if (!span.isKnown(outlook.nowMs())) {
      addGap(index, span, overlapMs);
    } else if (trustStale || span.isFresh(outlook.nowMs())) {
      addCounted(index, span, overlapMs);
    } else {
      double hint = span.prorated(overlapMs);
      interpolated += span.isEven() || overlapMs == span.widthMs() ? hint : 0;
      unknownMs += overlapMs;
      guess(hint, Math.max(span.rowsPerMs(), outlook.plausibleRowsPerMs()), overlapMs);
    }
  }

  private void addCounted(int index, Span span, long overlapMs) {
    double share = span.prorated(overlapMs);
    double low = share;
    double high = share;
    if (overlapMs < span.widthMs()) {
      double error = EVEN_ERROR * share + EVEN_ERROR_ROWS;
      double plausible = outlook.plausibleRowsPerMs() * (double) overlapMs + 1;
      low = span.isEven() ? share - error : 0;
      high = span.isEven() ? share + error : Math.max(2 * share, plausible);
      high = Math.min(high, (double) span.rows());
    }
    rows += Math.max(0, share + (span.written() - span.deleted()) * portion(span, overlapMs));
    atLeast += Math.max(0, low - span.deleted());
    atMost += high + span.written();
    double fullest = (double) Timeline.fullestOf(timeline.summary(index, index + 1));
    perQuantum = Math.max(perQuantum, fullest + span.written());
  }

  private static double portion(Span span, long overlapMs) {
    return (double) overlapMs / (double) span.widthMs();
  }

  private void addGap(int index, Span span, long overlapMs) {
    long nowMs = outlook.nowMs();
    double plausible = outlook.plausibleRowsPerMs();
    double before = timeline.rowsPerMs(index - 1, nowMs);
    double after = timeline.rowsPerMs(index + 1, nowMs);
    long pastMs = window.overlapMs(span.fromMs(), Math.min(span.endMs(), nowMs + SKEW_MS));
    long aheadMs =
        window.overlapMs(Math.max(span.fromMs(), nowMs + CountContext.EDGE_MS), span.endMs());
    if (span.fromMs() >= nowMs - CountContext.EDGE_MS && !Double.isNaN(before)) {
      double highest = Math.min(plausible, Math.max(SURGE * before, WAKING * plausible));
      guess(before * (double) pastMs, highest, pastMs);
      interpolated += Math.min(before, highest) * (double) pastMs;
    } else {
      guess(between(before, after, plausible) * (double) pastMs, plausible, pastMs);
      unknownMs += pastMs;
      if (overlapMs == span.widthMs() && !Double.isNaN(before + after)) {
        interpolated += Math.min(plausible, Math.min(before, after)) * (double) pastMs;
      }
    }
    if (aheadMs > 0) {
      guess(0, plausible, aheadMs);
      unknownMs += aheadMs;
    }
  }

  private static double between(double before, double after, double otherwise) {
    if (Double.isNaN(before)) {
      return Double.isNaN(after) ? otherwise : after;
    }
    return Double.isNaN(after) ? before : (before + after) / 2;
  }

  private void guess(double estimate, double highestRowsPerMs, long widthMs) {
    double highest = highestRowsPerMs * (double) widthMs + 1;
    rows += Math.min(estimate, highest);
    atMost += highest;
    double quanta = Math.max(1, (double) widthMs / (double) outlook.quantumMs());
    estimatedPerQuantum = Math.max(estimatedPerQuantum, Math.min(estimate, highest) / quanta);
    double fullQuantum = highestRowsPerMs * (double) outlook.quantumMs() + 1;
    guessedPerQuantum =
        Math.max(guessedPerQuantum, Math.min(guessedPerQuantum + highest, fullQuantum));
  }

  private static long whole(double rows) {
    return (long) Math.min(rows, MAX_ROWS);
  }
}
