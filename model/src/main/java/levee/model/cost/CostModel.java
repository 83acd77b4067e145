package levee.model.cost;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.StatUtils;

/** Prices workloads. Immutable; a price is never negative and never falls as a workload grows. */
public final class CostModel {
  private static final double NOISE_BYTES = 30e6;
  private static final double NOISE_NANOS = 0.3e9;
  private static final double ROUND_TRIP_NANOS = 2e6;

  private final double[] memory;
  private final double[] time;
  private final double margin;

  private CostModel(List<Peak> peaks) {
    memory = fit(peaks, peak -> (double) peak.bytes(), NOISE_BYTES);
    time = fit(peaks, peak -> (double) peak.elapsedNanos(), NOISE_NANOS);
    margin =
        StatUtils.percentile(
            peaks.stream()
                .filter(peak -> peak.bytes() > NOISE_BYTES)
                .mapToDouble(
                    peak -> peak.bytes() / dot(memory, Terms.of(peak.workload()), Terms.COUNT))
                .toArray(),
            90);
  }

  /** Fits the peaks that ship with Levee. Takes some tens of milliseconds: call it once. */
  public static CostModel prior() {
    return new CostModel(ShippedPeaks.read());
  }

  public Price price(Workload workload) {
    double[] terms = Terms.of(workload);
    int buffer = Terms.COUNT - 1;
    return new Price(
        bounded(margin * dot(memory, terms, Terms.COUNT)),
        bounded(margin * dot(memory, terms, Terms.VNODE_TERMS)),
        bounded(ROUND_TRIP_NANOS + dot(time, terms, Terms.COUNT)),
        bounded(time[buffer] * terms[buffer]));
  }

  private static double[] fit(List<Peak> peaks, ToDoubleFunction<Peak> observed, double noise) {
    double[] coefficients = new double[Terms.COUNT];
    for (int pass = 0; pass < 3; pass++) {
      var squares = new NonNegativeLeastSquares(Terms.COUNT);
      for (Peak peak : peaks) {
        double[] terms = Terms.of(peak.workload());
        double value = observed.applyAsDouble(peak);
        double scale = noise + (pass == 0 ? value : dot(coefficients, terms, Terms.COUNT));
        squares.add(terms, value, 1 / (scale * scale));
      }
      coefficients = squares.solve();
    }
    return coefficients;
  }

  private static double dot(double[] coefficients, double[] terms, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += coefficients[i] * terms[i];
    }
    return sum;
  }

  private static long bounded(double value) {
    return Math.min(Price.MAX, (long) Math.ceil(value));
  }
}
