package levee.model.density;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the counts that make one range of one series known, each safe at the highest plausible
 * density. In order: a {@link Scout} over a long range; the gaps, densest first, so that "too
 * large" is found early; stale spans; the range's two edges; spans written to. Where rows are too
 * sparse for safe windows to make progress, a {@link Comb} clears a longer one.
 *
 * <p>Progress is kept in the series, so plans for overlapping ranges help each other. A plan is for
 * one thread.
 */
public final class CountPlan {
  /** Rows that are harmless on any node. */
  public static final long SMALL_ROWS = 1024;

  /** The rows that a window aims at, which sets the resolution of the index. */
  private static final double WINDOW_ROWS = 4000;

  /** With this many rows in a safe window, a round trip costs less than sampling would. */
  private static final double PRODUCTIVE_ROWS = 600;

  /** Well below Riak's limit of 5,000; an empty quantum takes about 0.2 ms. */
  private static final double MAX_QUANTA = 500;

  private static final double SCOUTED_WINDOWS = 96;

  /**
   * Teeth are this part of a safe window apart. A burst between two takes most of the safe rows,
   * and the rest is for the rows that the sample shows, of which sparse data needs less.
   */
  private static final double SPACING = 0.66;

  private static final double SPARSE_SPACING = 0.8;
  private static final double SPARSE_ROWS = 2;

  private static final int MAX_CUTS = 64;
  private static final long MIN_SAFE_ROWS = 64;

  /** Beyond a year from now, rows are forecasts or mistakes, and this much sparser. */
  private static final long REMOTE_MS = Duration.ofDays(365).toMillis();

  private static final double REMOTE_SPARSITY = 32;

  private final Series series;
  private final TimeRange range;
  private final List<TimeRange> parts;
  private final long remoteMs;
  private final Scout scout = new Scout();
  private double maxWidthMs;
  private boolean scouting;
  private boolean scoutFirst;
  private boolean sampling = true;
  private int cuts;
  private long safeRows;
  private @Nullable Comb comb;
  private @Nullable Step cleared;
  private @Nullable TimeRange dense;

  /** Plans windows of at most {@code maxWidthMs}. */
  public CountPlan(Series series, TimeRange range, long maxWidthMs, long nowMs) {
    this.series = series;
    this.range = range;
    this.maxWidthMs = Math.min((double) maxWidthMs, MAX_QUANTA * (double) series.quantumMs());
    remoteMs = nowMs + REMOTE_MS;
    parts = new ArrayList<>();
    // The minutes just ahead are left out: a count of them would be wrong at once.
    Stream.of(
            range.within(0, nowMs + 1),
            range.within(nowMs + CountContext.EDGE_MS, remoteMs),
            range.within(remoteMs, TimeRange.ALL.endMs()))
        .forEach(part -> addIfAny(parts, part));
  }

  private static void addIfAny(List<TimeRange> windows, @Nullable TimeRange window) {
    if (window != null) {
      windows.add(window);
    }
  }

  /** Whether counts have been spread over the range, so that {@link Estimate#likely} holds. */
  public boolean isScouted() {
    return scout.isDone();
  }

  /** Scouts however short the range: for an estimate of one that will not be counted in full. */
  public void scoutFirst() {
    scoutFirst = true;
  }

  /** Whether the range is so little known that an estimate of it would be a guess. */
  public boolean wantsScouting(long nowMs) {
    TimeRange past = past();
    return past != null
        && !scout.isDone()
        && series.timeline(nowMs).estimate(past, series.outlook(nowMs)).unknownMs()
            > past.widthMs() / 16;
  }

  /**
   * The next count, or null if no count would tell more.
   *
   * @param safeRows how many rows one count may match
   */
  public @Nullable Step next(long safeRows, long nowMs) {
    if (cleared != null) {
      return cleared;
    }
    this.safeRows = Math.max(MIN_SAFE_ROWS, safeRows);
    CountContext outlook = series.outlook(nowMs);
    Timeline timeline = series.timeline(nowMs);
    Step probe = probe(timeline, outlook);
    if (probe != null) {
      return probe;
    }
    Step step = fill(timeline, outlook, span -> !span.isKnown(nowMs));
    step = step != null ? step : fill(timeline, outlook, span -> !span.isFresh(nowMs));
    step = step != null ? step : cut(timeline, outlook);
    return step != null ? step : fill(timeline, outlook, Span::isChanged);
  }

  /** Takes the result of the step last given. */
  public void onCounted(Step step, Count count, long nowMs) {
    cleared = null;
    if (!step.isSample()) {
      series.onCount(step.window(), count, nowMs);
      if (scouting) {
        scout.onCounted();
      }
    } else if (comb != null) {
      series.table().onSample(count.rows(), comb.sampledMs(count));
      double plausible = plausible(step.window(), series.outlook(nowMs));
      double maxRows = comb.maxRows(count, plausible);
      if (maxRows <= (double) safeRows) {
        cleared = Step.whole(step.window(), maxRows);
      } else {
        dense = step.window();
      }
    }
  }

  /** The step was not admitted: the next is planned afresh. */
  public void onDenied() {
    cleared = null;
  }

  /**
   * Riak found the step too large or too slow.
   *
   * @return whether a narrower one is possible
   */
  public boolean onTooLarge(Step step) {
    cleared = null;
    maxWidthMs = (double) step.window().widthMs() / 2;
    return maxWidthMs >= 1;
  }

  /** The node does not take a sample's filter: plain windows must do. */
  public void onSampleRejected() {
    sampling = false;
  }

  private @Nullable Step probe(Timeline timeline, CountContext outlook) {
    double safeMs = (double) (safeRows - 2) / outlook.plausibleRowsPerMs();
    TimeRange past = past();
    scouting =
        past != null
            && !scout.isDone()
            && (scouting
                || scoutFirst
                || (double) timeline.estimate(past, outlook).unknownMs()
                    > SCOUTED_WINDOWS * safeMs);
    if (past == null || !scouting) {
      return null;
    }
    long nowMs = outlook.nowMs();
    // Until a table has shown a row, neither its density nor its width is to be relied on.
    double widestMs =
        series.table().hasEvidence() ? safeMs : smallRows() / outlook.plausibleRowsPerMs();
    TimeRange window =
        scout.next(
            Stretch.find(timeline, List.of(past), nowMs, span -> !span.isFresh(nowMs)),
            Math.min(widestMs, maxWidthMs));
    scouting = window != null;
    return window == null ? null : atPlausible(window, outlook);
  }

  private @Nullable Step fill(Timeline timeline, CountContext outlook, Predicate<Span> wanted) {
    Stretch chosen = null;
    for (Stretch stretch : Stretch.find(timeline, parts, outlook.nowMs(), wanted)) {
      boolean past = stretch.window().fromMs() <= outlook.nowMs();
      if (chosen == null || (past && stretch.rowsPerMs() >= chosen.rowsPerMs())) {
        chosen = stretch;
      }
    }
    return chosen == null ? null : fill(chosen, outlook);
  }

  private Step fill(Stretch stretch, CountContext outlook) {
    boolean atEnd = stretch.startsAtEnd();
    TimeRange open =
        stretch.window().part(atEnd, Math.min(maxWidthMs, WINDOW_ROWS / stretch.rowsPerMs()));
    Step bounded = boundedByWhole(open, atEnd, outlook);
    if (bounded != null) {
      return bounded;
    }
    double plausible = plausible(open, outlook);
    double safeMs = (double) (safeRows - 2) / plausible;
    TimeRange safe = open.part(atEnd, safeMs);
    if (!sampling || (dense != null && dense.overlapMs(safe.fromMs(), safe.endMs()) > 0)) {
      return atPlausible(safe, outlook);
    }
    double expectedRows = stretch.rowsPerMs() * safeMs;
    boolean direct = expectedRows >= PRODUCTIVE_ROWS || (double) open.widthMs() <= 3 * safeMs;
    if (direct && (series.table().hasEvidence() || safe.widthMs() <= SMALL_ROWS)) {
      return atPlausible(safe, outlook);
    }
    // Riak tests every row against every tooth, so the more rows, the fewer teeth pay.
    double teeth = Math.max(8, Math.min(48, 110 / Math.sqrt(expectedRows)));
    double spacingMs = safeMs * (expectedRows < SPARSE_ROWS ? SPARSE_SPACING : SPACING);
    TimeRange sampled = direct ? safe : open.part(atEnd, teeth * spacingMs);
    comb = new Comb(sampled, spacingMs, plausible, smallRows());
    return comb.step();
  }

  /** A filter matches no more rows than its series holds, where that is known. */
  private @Nullable Step boundedByWhole(TimeRange open, boolean atEnd, CountContext outlook) {
    Series whole = series.whole();
    if (whole == null) {
      return null;
    }
    Timeline all = whole.timeline(outlook.nowMs());
    TimeRange window =
        open.longest(atEnd, part -> all.estimate(part, outlook).atMost() <= safeRows);
    if (window == null) {
      return null;
    }
    Estimate estimate = all.estimate(window, outlook);
    return estimate.unknownMs() > 0 ? null : Step.whole(window, (double) estimate.atMost());
  }

  /** Counts the shorter side of an uneven span that the range ends in. */
  private @Nullable Step cut(Timeline timeline, CountContext outlook) {
    Span first = timeline.span(timeline.indexOf(range.fromMs()));
    Span last = timeline.span(timeline.indexOf(range.endMs() - 1));
    long atFirst = first.fromMs() < range.fromMs() ? doubt(first, outlook) : 0;
    long atLast = last.endMs() > range.endMs() ? doubt(last, outlook) : 0;
    if (Math.max(atFirst, atLast) == 0 || cuts++ >= MAX_CUTS) {
      return null;
    }
    Span span = atFirst >= atLast ? first : last;
    long cutMs = atFirst >= atLast ? range.fromMs() : range.endMs();
    boolean atEnd = span.endMs() - cutMs < cutMs - span.fromMs();
    TimeRange side =
        atEnd ? TimeRange.until(cutMs, span.endMs()) : TimeRange.until(span.fromMs(), cutMs);
    double plausible = outlook.plausibleRowsPerMs();
    double safeMs = span.rows() <= safeRows ? maxWidthMs : (double) (safeRows - 2) / plausible;
    TimeRange window = side.part(atEnd, Math.min(maxWidthMs, safeMs));
    return Step.whole(window, (double) timeline.estimate(window, outlook).atMost());
  }

  private static long doubt(Span span, CountContext outlook) {
    return span.isFresh(outlook.nowMs()) && !span.isEven() && !span.isChanged() ? span.rows() : 0;
  }

  private @Nullable TimeRange past() {
    return range.within(0, remoteMs - REMOTE_MS + 1);
  }

  private double smallRows() {
    return (double) Math.min(SMALL_ROWS, safeRows / 2);
  }

  private Step atPlausible(TimeRange window, CountContext outlook) {
    return Step.whole(window, plausible(window, outlook) * (double) window.widthMs() + 1);
  }

  private double plausible(TimeRange window, CountContext outlook) {
    return outlook.plausibleRowsPerMs() / (window.fromMs() >= remoteMs ? REMOTE_SPARSITY : 1);
  }
}
