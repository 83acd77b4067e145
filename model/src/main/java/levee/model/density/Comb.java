package levee.model.density;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.TimeRange;

/**
 * A sample that shows whether a long window is safe to count. Rows that a filter rejects cost Riak
 * next to no memory, so one count can look at a few seconds in each of many hours. A burst too long
 * to be counted safely cannot hide between two teeth.
 */
final class Comb {

  private static final double MAX_SAMPLED_PART = 1.0 / 32;
  private static final double GOLDEN = (Math.sqrt(5) - 1) / 2;
  private static final double DAY_MS = (double) Duration.ofDays(1).toMillis();
  private static final double HOUR_MS = (double) Duration.ofHours(1).toMillis();

  private final Step step;
  private final double spacingMs;
  private final long toothMs;

  /** All teeth together may match {@code sampleRows} at the highest plausible density. */
  Comb(TimeRange window, double maxSpacingMs, double plausibleRowsPerMs, double sampleRows) {
    spacingMs = outOfStepWithTheDay(Math.min(maxSpacingMs, (double) window.widthMs() / 4));
    double count = Math.ceil((double) window.widthMs() / spacingMs);
    double widest = sampleRows / plausibleRowsPerMs / count;
    toothMs = (long) Math.max(1, Math.min(widest, spacingMs * MAX_SAMPLED_PART));
    // The jitter breaks step with shorter periods: readings on the minute, bursts on the hour.
    double jitterMs = Math.min(HOUR_MS, spacingMs / 8);
    List<TimeRange> teeth = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long fromMs = window.fromMs() + (long) ((i + 0.4) * spacingMs + i * GOLDEN % 1 * jitterMs);
      TimeRange tooth = window.within(fromMs, fromMs + toothMs);
      if (tooth != null) {
        teeth.add(tooth);
      }
    }
    double maxRows = teeth.size() * (plausibleRowsPerMs * (double) toothMs + 1);
    step = new Step(window, List.copyOf(teeth), (long) maxRows);
  }

  /** A little less, so that the teeth fall on all times of day and meet a daily burst. */
  private static double outOfStepWithTheDay(double spacingMs) {
    return spacingMs >= DAY_MS * (1 + GOLDEN)
        ? DAY_MS * (Math.floor(spacingMs / DAY_MS - GOLDEN) + GOLDEN)
        : DAY_MS / (Math.ceil(DAY_MS / spacingMs - GOLDEN) + GOLDEN);
  }

  Step step() {
    return step;
  }

  /** The most that the whole window holds: the sample scaled up, and one burst that it missed. */
  double maxRows(Count sample, double plausibleRowsPerMs) {
    double scaled = (double) (sample.rows() + 1) * spacingMs / (double) toothMs;
    double missed = 1.125 * spacingMs * plausibleRowsPerMs;
    return Math.min(scaled + missed, plausibleRowsPerMs * (double) step.window().widthMs() + 1);
  }

  /** The time that the teeth from the first to the last one with rows looked at. */
  long sampledMs(Count sample) {
    return toothMs
        * step.teeth().stream()
            .filter(tooth -> tooth.overlapMs(sample.firstMs(), sample.lastMs() + 1) > 0)
            .count();
  }
}
