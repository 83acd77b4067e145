package levee.model.cost;

import java.util.ArrayList;
import java.util.List;
import levee.model.cost.Regression.Point;

/**
 * What is believed before a cluster has been seen: the fits to the shipped peaks, and the evidence
 * for them, which a refit weighs against the cluster's own.
 *
 * @param points the shipped peaks, weighted so that together they count as {@link #WEIGHT} peaks
 */
record ShippedFit(Polynomial memory, Polynomial time, List<Point> points) {
  /** Few, since they come from other tables on another machine. */
  static final double WEIGHT = 10;

  /** Smaller peaks hide in memory that the node already holds. */
  static final double NOISE_BYTES = 25e6;

  private static final double NOISE_NANOS = 0.3e9;

  static ShippedFit fit(List<Peak> peaks) {
    var memory = new ArrayList<Point>();
    var time = new ArrayList<Point>();
    for (Peak peak : peaks) {
      double[] values = Polynomial.expand(peak.workload());
      memory.add(new Point(values, (double) peak.bytes(), WEIGHT / peaks.size()));
      time.add(new Point(values, (double) peak.elapsedNanos(), 1));
    }
    return new ShippedFit(
        new Regression(memory, NOISE_BYTES, Polynomial.ZERO).fit(),
        new Regression(time, NOISE_NANOS, Polynomial.ZERO).fit(),
        List.copyOf(memory));
  }
}
