package levee.model.cost;

import java.util.List;

/**
 * All that has been learned about a cluster, oldest first. Peaks are kept rather than coefficients,
 * so saved state outlives a change to the model's terms.
 *
 * @param calibrated measured on purpose, on a quiet cluster
 * @param served seen while serving
 */
public record LearnedPeaks(List<Peak> calibrated, List<Peak> served) {
  public static final LearnedPeaks NONE = new LearnedPeaks(List.of(), List.of());

  private static final int MAX_CALIBRATED = 1000;
  private static final int MAX_SERVED = 200;

  /** Keeps the newest of each kind. */
  public LearnedPeaks {
    calibrated = newest(calibrated, MAX_CALIBRATED);
    served = newest(served, MAX_SERVED);
  }

  private static List<Peak> newest(List<Peak> peaks, int count) {
    return List.copyOf(peaks.subList(Math.max(0, peaks.size() - count), peaks.size()));
  }
}
