package levee.model.density;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import levee.protocol.schema.TimeRange;

/** A timeline being changed. */
final class TimelineEditor {
  /** Prorating a span this small is wrong by too few rows to matter. */
  private static final long NEGLIGIBLE_ROWS = 256;

  /** Fewer rows than this agree with their share by chance. */
  private static final long TELLING_ROWS = 16;

  /** An end of a window is a gap in the data if it is empty for this many mean intervals. */
  private static final int EMPTY_INTERVALS = 4;

  private final Timeline original;
  private final CountContext outlook;
  private List<Span> spans;

  TimelineEditor(Timeline timeline, CountContext outlook) {
    this.original = timeline;
    this.outlook = outlook;
    this.spans = timeline.spans();
  }

  Timeline done() {
    return Timeline.of(Compaction.of(spans, outlook.nowMs()), outlook.quantumMs());
  }

  /** Must come before any other change. */
  TimelineEditor count(TimeRange window, Count count) {
    Estimate before = original.estimateTrustingStale(window, outlook);
    Span first = original.span(original.indexOf(window.fromMs()));
    if (isCut(first, window, count.rows())) {
      cut(first, window, count);
    } else {
      replace(window, trimmed(window, count, 0));
    }
    if (before.unknownMs() == 0 && ReplyCounts.surprises(before, count.rows())) {
      // The series has changed behind Levee's back, so its old counts are no fallback.
      change(TimeRange.ALL, span -> span.isFresh(outlook.nowMs()) ? span : gapFor(span));
    }
    return this;
  }

  TimelineEditor forget(TimeRange window) {
    return change(window, TimelineEditor::gapFor);
  }

  TimelineEditor expire(TimeRange window) {
    return change(window, span -> span.expiring(Math.min(span.expiresAtMs(), outlook.nowMs())));
  }

  /** Applies a change to each counted span that the window touches. */
  TimelineEditor change(TimeRange window, UnaryOperator<Span> change) {
    spans.replaceAll(
        span ->
            span.isGap() || window.overlapMs(span.fromMs(), span.endMs()) == 0
                ? span
                : change.apply(span));
    return this;
  }

  /** Whether the window is one end of an exact span, so that the other end's rows follow. */
  private boolean isCut(Span span, TimeRange window, long rows) {
    return span.isFresh(outlook.nowMs())
        && !span.isChanged()
        && rows <= span.rows()
        && window.endMs() <= span.endMs()
        && (window.fromMs() == span.fromMs()) != (window.endMs() == span.endMs());
  }

  private void cut(Span span, TimeRange window, Count count) {
    double share = span.prorated(window.widthMs());
    boolean agrees = Math.abs((double) count.rows() - share) <= 2 + 0.02 * share;
    int earned = count.rows() >= TELLING_ROWS ? 1 : 0;
    int checks = agrees ? Math.min(Span.EVEN, span.checks() + earned) : 0;
    long rest = span.rows() - count.rows();
    List<Span> parts = trimmed(window, count, checks);
    if (window.fromMs() == span.fromMs()) {
      parts.add(span.resized(window.endMs(), span.endMs(), rest, checks));
    } else {
      parts.add(0, span.resized(span.fromMs(), window.fromMs(), rest, checks));
    }
    replace(TimeRange.until(span.fromMs(), span.endMs()), parts);
  }

  /** The counted window, with an empty end as a span of its own. */
  private List<Span> trimmed(TimeRange window, Count count, int checks) {
    long fromMs = window.fromMs();
    long endMs = window.endMs();
    if (count.rows() >= TELLING_ROWS / 2) {
      long intervalMs = 1 + (count.lastMs() - count.firstMs()) / (count.rows() - 1);
      if (count.firstMs() - fromMs > EMPTY_INTERVALS * intervalMs) {
        fromMs = count.firstMs();
      }
      if (endMs - count.lastMs() > EMPTY_INTERVALS * intervalMs) {
        endMs = count.lastMs() + intervalMs;
      }
    }
    List<Span> parts = new ArrayList<>();
    if (fromMs > window.fromMs()) {
      parts.add(outlook.counted(window.fromMs(), fromMs, 0, 0));
    }
    boolean whole = endMs - fromMs == window.widthMs();
    parts.add(outlook.counted(fromMs, endMs, count.rows(), whole ? checks : 0));
    if (endMs < window.endMs()) {
      parts.add(outlook.counted(endMs, window.endMs(), 0, 0));
    }
    return parts;
  }

  private void replace(TimeRange window, List<Span> parts) {
    List<Span> revised = new ArrayList<>(spans.size() + parts.size() + 1);
    for (Span span : spans) {
      if (span.fromMs() < window.fromMs()) {
        revised.add(remainder(span, span.fromMs(), Math.min(span.endMs(), window.fromMs())));
      }
      if (span.fromMs() <= window.fromMs() && window.fromMs() < span.endMs()) {
        revised.addAll(parts);
      }
      if (span.endMs() > window.endMs()) {
        revised.add(remainder(span, Math.max(span.fromMs(), window.endMs()), span.endMs()));
      }
    }
    spans = revised;
  }

  private static Span remainder(Span span, long fromMs, long endMs) {
    if (endMs - fromMs == span.widthMs()) {
      return span;
    }
    if (!span.isEven() && span.rows() > NEGLIGIBLE_ROWS) {
      return Span.gap(fromMs, endMs);
    }
    return span.resized(fromMs, endMs, Math.round(span.prorated(endMs - fromMs)), span.checks());
  }

  private static Span gapFor(Span span) {
    return Span.gap(span.fromMs(), span.endMs());
  }
}
