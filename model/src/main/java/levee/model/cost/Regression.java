package levee.model.cost;

import java.util.Arrays;
import java.util.List;

/**
 * Fits a {@link Polynomial} by least squares on relative errors, choosing its degree by
 * cross-validation.
 *
 * <p>Plain least squares would serve the gigabyte queries alone. Dividing each error by the
 * observed value would favour the runs that happened to read low. So errors are divided by a first
 * fit's prediction, plus the noise of the measurement.
 */
final class Regression {
  private static final int FOLDS = 5;

  /** A higher degree must cut the held-out error by this share to be worth its risk. */
  private static final double REQUIRED_GAIN = 0.03;

  /** One measurement, which counts {@code weight} times. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
  record Point(double[] values, double observed, double weight) {}

  private final List<Point> points;
  private final double noise;
  private final Polynomial floor;

  /**
   * @param noise the size below which a measurement says little
   * @param floor the fit has no coefficient below this polynomial's
   */
  Regression(List<Point> points, double noise, Polynomial floor) {
    this.points = points;
    this.noise = noise;
    this.floor = floor;
  }

  Polynomial fit() {
    double[] scales = new double[points.size()];
    for (int i = 0; i < scales.length; i++) {
      scales[i] = noise + points.get(i).observed();
    }
    Polynomial first = solve(folds(scales), -1, 1);
    for (int i = 0; i < scales.length; i++) {
      scales[i] = noise + first.at(points.get(i).values());
    }
    NonNegativeLeastSquares[] folds = folds(scales);
    int best = 1;
    double bestError = heldOutError(folds, scales, best);
    while (best < Polynomial.MAX_DEGREE) {
      double error = heldOutError(folds, scales, best + 1);
      if (error >= (1 - REQUIRED_GAIN) * bestError) {
        break;
      }
      best++;
      bestError = error;
    }
    return solve(folds, -1, best);
  }

  private NonNegativeLeastSquares[] folds(double[] scales) {
    var folds = new NonNegativeLeastSquares[FOLDS];
    for (int fold = 0; fold < FOLDS; fold++) {
      folds[fold] = new NonNegativeLeastSquares(Polynomial.SIZE);
    }
    for (int i = 0; i < scales.length; i++) {
      Point point = points.get(i);
      folds[i % FOLDS].add(
          point.values(),
          point.observed() - floor.at(point.values()),
          point.weight() / (scales[i] * scales[i]));
    }
    return folds;
  }

  private double heldOutError(NonNegativeLeastSquares[] folds, double[] scales, int degree) {
    double sum = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
      Polynomial fit = solve(folds, fold, degree);
      for (int i = fold; i < scales.length; i += FOLDS) {
        Point point = points.get(i);
        double error = (point.observed() - fit.at(point.values())) / scales[i];
        sum += point.weight() * error * error;
      }
    }
    return sum;
  }

  private Polynomial solve(NonNegativeLeastSquares[] folds, int heldOut, int degree) {
    var squares = new NonNegativeLeastSquares(Polynomial.size(degree));
    for (int fold = 0; fold < FOLDS; fold++) {
      if (fold != heldOut) {
        squares.addAll(folds[fold]);
      }
    }
    return floor.plus(1, new Polynomial(Arrays.copyOf(squares.solve(), Polynomial.SIZE)));
  }
}
