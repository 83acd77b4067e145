package levee.model.density;

import java.util.Comparator;
import java.util.List;
import levee.protocol.schema.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a few small counts over a long unknown range, to find where its rows are. It looks at
 * both ends, and then wherever the estimate is least sure, which bisects the edges of the data.
 */
final class Scout {
  private static final int PROBES = 32;
  private static final double PROBE_ROWS = 300;

  /**
   * How much a long stretch is worth a look though its ends agree, beside one where they differ.
   */
  private static final double CURIOSITY = 0.15;

  private int probes;

  boolean isDone() {
    return probes >= PROBES;
  }

  void onCounted() {
    probes++;
  }

  /** Null once there is nothing more to learn this way. */
  @Nullable TimeRange next(List<Stretch> stretches, double maxWidthMs) {
    if (isDone() || stretches.isEmpty()) {
      return null;
    }
    if (probes < 2) {
      Stretch outer = stretches.get(probes == 0 ? stretches.size() - 1 : 0);
      return outer.window().part(probes == 0, width(outer, maxWidthMs));
    }
    double peak = stretches.stream().mapToDouble(Stretch::rowsPerMs).max().orElseThrow();
    Stretch chosen =
        stretches.stream().max(Comparator.comparingDouble(s -> doubt(s, peak))).orElseThrow();
    // Golden sections, not halves, which would fall in step with daily or weekly patterns.
    double section = probes % 2 == 0 ? 0.618 : 0.382;
    return chosen
        .window()
        .part(true, section * (double) chosen.window().widthMs())
        .part(false, width(chosen, maxWidthMs));
  }

  private static double doubt(Stretch stretch, double peakRowsPerMs) {
    double step = Math.abs(stretch.startRowsPerMs() - stretch.endRowsPerMs());
    double contrast = peakRowsPerMs == 0 ? 0 : step / peakRowsPerMs;
    return (double) stretch.window().widthMs() * (contrast + CURIOSITY);
  }

  private static double width(Stretch stretch, double maxWidthMs) {
    return Math.min(maxWidthMs, PROBE_ROWS / stretch.rowsPerMs());
  }
}
