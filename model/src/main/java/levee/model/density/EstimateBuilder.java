package levee.model.density;

import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/** Adds up the spans that a range touches, prorating those at its ends. */
final class EstimateBuilder {
  /** A count says something of this many times its own width, so a short burst says little. */
  private static final double REACH = 1000;

  private static final double MAX_ROWS = 1e15;

  private final Timeline timeline;
  private final TimeRange range;
  private final long quantumMs;
  private final long nowMs;
  private double recorded;
  private double extrapolated;
  private double atLeast;
  private double atMost;
  private double netWrites;
  private long blindMs;
  private boolean counted = true;
  private boolean tracked = true;
  private long lastQuantum = -1;
  private double inLastQuantum;
  private double perQuantum;

  EstimateBuilder(Timeline timeline, TimeRange range, long quantumMs, long nowMs) {
    this.timeline = timeline;
    this.range = range;
    this.quantumMs = quantumMs;
    this.nowMs = nowMs;
  }

  Estimate build() {
    int last = timeline.indexOf(range.toMs());
    for (int index = timeline.indexOf(range.fromMs()); index <= last; index++) {
      Span span = timeline.span(index);
      counted &= span.isFresh(nowMs);
      tracked &= span.tracked();
      if (span.isGap()) {
        addGap(index, span);
      } else {
        addCount(span);
      }
    }
    long least = whole(atLeast);
    long known = Math.max(least, whole(recorded + netWrites + 0.5));
    return new Estimate(
        known,
        known + whole(extrapolated),
        whole(perQuantum + Math.max(0, netWrites) + 0.5),
        least,
        whole(atMost),
        blindMs,
        counted,
        counted && tracked);
  }

  private void addCount(Span span) {
    long overlapMs = range.overlapMs(span.fromMs(), span.endMs());
    recorded += spread(span.fromMs(), span.endMs(), span.prorated(1));
    atMost += (double) (span.rows() + span.written());
    if (overlapMs == span.widthMs() && span.isFresh(nowMs)) {
      atLeast += (double) Math.max(0, span.rows() - span.deleted());
    }
    // A write is noted in every span that it may have reached, so these do not add up.
    double net =
        (double) (span.written() - span.deleted()) * (double) overlapMs / (double) span.widthMs();
    netWrites = Math.abs(net) > Math.abs(netWrites) ? net : netWrites;
  }

  private void addGap(int index, Span gap) {
    Span before = index > 0 ? timeline.span(index - 1) : null;
    Span after = index + 1 < timeline.size() ? timeline.span(index + 1) : null;
    long shareMs = before != null && after != null ? gap.widthMs() / 2 : gap.widthMs();
    long blindFromMs = gap.fromMs() + reachMs(before, shareMs);
    long blindEndMs = gap.endMs() - reachMs(after, shareMs);
    extrapolated += spread(gap.fromMs(), blindFromMs, before == null ? 0 : before.rowsPerMs());
    extrapolated += spread(blindEndMs, gap.endMs(), after == null ? 0 : after.rowsPerMs());
    blindMs += range.overlapMs(blindFromMs, blindEndMs);
  }

  private static long reachMs(@Nullable Span neighbour, long mostMs) {
    return neighbour == null
        ? 0
        : (long) Math.min((double) mostMs, REACH * (double) neighbour.widthMs());
  }

  /** Returns the rows of the part of a stretch that is in the range. Stretches come in order. */
  private double spread(long fromMs, long endMs, double rowsPerMs) {
    TimeRange part = range.within(fromMs, endMs);
    if (part == null) {
      return 0;
    }
    long first = part.fromMs() / quantumMs;
    long last = part.toMs() / quantumMs;
    long inFirstMs = Math.min(part.widthMs(), quantumMs - part.fromMs() % quantumMs);
    inLastQuantum = (first == lastQuantum ? inLastQuantum : 0) + rowsPerMs * (double) inFirstMs;
    perQuantum = Math.max(perQuantum, inLastQuantum);
    if (last > first) {
      inLastQuantum = rowsPerMs * (double) (part.toMs() % quantumMs + 1);
      perQuantum =
          Math.max(perQuantum, last > first + 1 ? rowsPerMs * (double) quantumMs : inLastQuantum);
    }
    lastQuantum = last;
    return rowsPerMs * (double) part.widthMs();
  }

  private static long whole(double rows) {
    return (long) Math.max(0, Math.min(rows, MAX_ROWS));
  }
}
