package levee.model.cost;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import levee.model.cost.Regression.Point;

/** Ratios of measured to fitted peaks, from which a fit gets the margin that makes it a bound. */
final class Residuals {
  /** Below this, the ratio mostly measures noise. */
  private static final double TELLING_BYTES = 50e6;

  private record Ratio(double value, double weight) implements Comparable<Ratio> {
    @Override
    public int compareTo(Ratio other) {
      return Double.compare(value, other.value);
    }
  }

  private final List<Ratio> ratios = new ArrayList<>();
  private double totalWeight;

  Residuals add(Polynomial fit, List<Point> points) {
    for (Point point : points) {
      double fitted = fit.at(point.values());
      if (fitted >= TELLING_BYTES) {
        ratios.add(new Ratio(point.observed() / fitted, point.weight()));
        totalWeight += point.weight();
      }
    }
    return this;
  }

  /** The least factor, and at least 1, by which the fit covers this share of the peaks. */
  double margin(double coverage) {
    Collections.sort(ratios);
    double covered = 0;
    for (Ratio ratio : ratios) {
      covered += ratio.weight();
      if (covered >= coverage * totalWeight) {
        return Math.max(1, ratio.value());
      }
    }
    return 1;
  }
}
