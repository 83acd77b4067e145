package levee.model.cost;

import java.util.Arrays;
import java.util.List;

/**
 * Fits a {@link Polynomial} by least squares on relative errors, choosing its degree by
 * cross-validation.
 *
 * <p>Plain least squares would serve the gigabyte queries alone. Dividing each error by the
 * observed value would favour the runs that happened to read low. So errors are divided by the
 * previous step's prediction, plus the noise of the measurement.
 */
final class Regression {
  private static final int FOLDS = 5;

  /** Gauss-Newton steps before the last. More change no prediction by a percent. */
  private static final int STEPS = 3;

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
    Polynomial guess = Polynomial.ZERO;
    for (int step = 0; step < STEPS; step++) {
      guess = solve(folds(guess), -1, 1);
    }
    NonNegativeLeastSquares[] folds = folds(guess);
    int best = 1;
    double bestError = heldOutError(folds, guess, best);
    while (best < Polynomial.MAX_DEGREE) {
      double error = heldOutError(folds, guess, best + 1);
      if (error >= (1 - REQUIRED_GAIN) * bestError) {
        break;
      }
      best++;
      bestError = error;
    }
    return solve(folds, -1, best);
  }

  /** The problem as it looks near a guess, where it is linear. */
  private NonNegativeLeastSquares[] folds(Polynomial guess) {
    var folds = new NonNegativeLeastSquares[FOLDS];
    for (int fold = 0; fold < FOLDS; fold++) {
      folds[fold] = new NonNegativeLeastSquares(Polynomial.SIZE);
    }
    for (int i = 0; i < points.size(); i++) {
      Point point = points.get(i);
      double[] gradient = guess.gradientAt(point.values());
      double aboveFloor = point.observed() - floor.partAt(gradient, 0, Polynomial.SIZE);
      folds[i % FOLDS].add(gradient, aboveFloor, weight(point, guess));
    }
    return folds;
  }

  private double weight(Point point, Polynomial guess) {
    double guessed = guess.at(point.values());
    double scale = noise + (guessed > 0 ? guessed : point.observed());
    return point.weight() / (scale * scale);
  }

  private double heldOutError(NonNegativeLeastSquares[] folds, Polynomial guess, int degree) {
    double sum = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
      Polynomial fit = solve(folds, fold, degree);
      for (int i = fold; i < points.size(); i += FOLDS) {
        Point point = points.get(i);
        double error = point.observed() - fit.at(point.values());
        sum += weight(point, guess) * error * error;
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
