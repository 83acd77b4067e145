package levee.model.density;

import levee.protocol.schema.TimeRange;

/** What a timeline learns from the number of rows in a reply. */
final class ReplyCounts {
  /** A reply with more rows than this says too little about where they lie to be kept. */
  private static final long MAX_KEPT_ROWS = 4096;

  /** Past this size, rebuilding a timeline for each small reply costs more than it saves. */
  private static final int MAX_SPANS_TO_EXTEND = 32;

  private static final double SURPRISE = 0.1;
  private static final long SURPRISE_ROWS = 64;

  private ReplyCounts() {}

  static boolean surprises(Estimate estimate, long rows) {
    return (double) rows > (1 + SURPRISE) * (double) estimate.atMost() + SURPRISE_ROWS
        || (double) rows < (1 - SURPRISE) * (double) estimate.atLeast() - SURPRISE_ROWS;
  }

  static Timeline learn(Timeline timeline, TimeRange window, long rows, CountContext outlook) {
    Estimate estimate = timeline.estimateTrustingStale(window, outlook);
    long nowMs = outlook.nowMs();
    if (surprises(estimate, rows)) {
      return new TimelineEditor(timeline, outlook).forget(window).expire(TimeRange.ALL).done();
    }
    int first = timeline.indexOf(window.fromMs());
    int last = timeline.indexOf(window.endMs() - 1);
    if (first == last && timeline.span(first).isGap()) {
      TimeRange past = window.within(0, nowMs);
      return past == null || rows > MAX_KEPT_ROWS || timeline.size() > MAX_SPANS_TO_EXTEND
          ? timeline
          : timeline.withCount(past, Count.of(rows, past), outlook);
    }
    boolean confirms =
        estimate.unknownMs() == 0
            && Math.abs(rows - estimate.rows()) <= 2 + rows / 100
            && isDue(timeline, first, last, window, outlook);
    return confirms
        ? new TimelineEditor(timeline, outlook)
            .change(window, span -> isDue(span, window, outlook) ? renewed(span, outlook) : span)
            .done()
        : timeline;
  }

  private static boolean isDue(
      Timeline timeline, int first, int last, TimeRange window, CountContext outlook) {
    long soonMs = outlook.nowMs() + outlook.maxAgeMs() / 2;
    if (Timeline.exactUntilMs(timeline.summary(first, last + 1)) > soonMs) {
      return false;
    }
    for (int i = first; i <= last; i++) {
      if (isDue(timeline.span(i), window, outlook)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the reply covered the span, and it is past half its life. */
  private static boolean isDue(Span span, TimeRange window, CountContext outlook) {
    return !span.isGap()
        && !span.ahead()
        && window.overlapMs(span.fromMs(), span.endMs()) == span.widthMs()
        && span.expiresAtMs() < outlook.nowMs() + outlook.lifeMs(span.endMs(), span.rows()) / 2;
  }

  private static Span renewed(Span span, CountContext outlook) {
    return span.expiring(outlook.nowMs() + outlook.lifeMs(span.endMs(), span.rows()) + 999);
  }
}
