package levee.model.cost;

import java.util.stream.IntStream;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.LUDecomposition;

/**
 * Weighted least squares with no negative coefficient, by Lawson and Hanson's active set method on
 * the normal equations. commons-math3 solves each step, but has no such constraint of its own.
 */
final class NonNegativeLeastSquares {
  /** Keeps terms that move together in the data, as rows and cells do in one table, solvable. */
  private static final double RIDGE = 1e-9;

  private final int size;
  private final double[][] gram;
  private final double[] moments;

  NonNegativeLeastSquares(int size) {
    this.size = size;
    this.gram = new double[size][size];
    this.moments = new double[size];
  }

  /** Adds an observation whose squared error counts {@code weight} times. */
  void add(double[] terms, double observed, double weight) {
    for (int i = 0; i < size; i++) {
      double weighted = weight * terms[i];
      if (weighted != 0) {
        moments[i] += weighted * observed;
        for (int j = 0; j < size; j++) {
          gram[i][j] += weighted * terms[j];
        }
      }
    }
  }

  /** Adds another problem's observations. It may have more terms, which are left out. */
  void addAll(NonNegativeLeastSquares other) {
    for (int i = 0; i < size; i++) {
      moments[i] += other.moments[i];
      for (int j = 0; j < size; j++) {
        gram[i][j] += other.gram[i][j];
      }
    }
  }

  double[] solve() {
    var solution = new double[size];
    var free = new boolean[size];
    for (int step = 0; step < 3 * size; step++) {
      int entering = steepest(solution, free);
      if (entering < 0) {
        break;
      }
      free[entering] = true;
      boolean reached;
      do {
        reached = advance(solution, unconstrained(free), free);
      } while (!reached);
    }
    return solution;
  }

  /** The term held at zero that would lower the error fastest, or -1 if none would. */
  private int steepest(double[] solution, boolean[] free) {
    int best = -1;
    double bestSlope = 0;
    for (int i = 0; i < size; i++) {
      if (free[i] || gram[i][i] == 0) {
        continue;
      }
      double slope = moments[i];
      for (int j = 0; j < size; j++) {
        slope -= gram[i][j] * solution[j];
      }
      if (slope > 1e-7 * Math.abs(moments[i]) && slope / norm(i) > bestSlope) {
        best = i;
        bestSlope = slope / norm(i);
      }
    }
    return best;
  }

  /** Moves towards the target until it is reached, or a coefficient hits zero and is held there. */
  private boolean advance(double[] solution, double[] target, boolean[] free) {
    int blocking = -1;
    double share = 1;
    for (int i = 0; i < size; i++) {
      if (target[i] < 0 && solution[i] / (solution[i] - target[i]) <= share) {
        share = solution[i] / (solution[i] - target[i]);
        blocking = i;
      }
    }
    for (int i = 0; i < size; i++) {
      solution[i] =
          i == blocking ? 0 : Math.max(0, solution[i] + share * (target[i] - solution[i]));
    }
    if (blocking >= 0) {
      free[blocking] = false;
    }
    return blocking < 0;
  }

  private double[] unconstrained(boolean[] free) {
    int[] chosen = IntStream.range(0, size).filter(i -> free[i]).toArray();
    var solution = new double[size];
    if (chosen.length == 0) {
      return solution;
    }
    var left = new double[chosen.length][chosen.length];
    var right = new double[chosen.length];
    for (int i = 0; i < chosen.length; i++) {
      right[i] = moments[chosen[i]] / norm(chosen[i]);
      for (int j = 0; j < chosen.length; j++) {
        left[i][j] = gram[chosen[i]][chosen[j]] / (norm(chosen[i]) * norm(chosen[j]));
      }
      left[i][i] += RIDGE;
    }
    var scaled =
        new LUDecomposition(new Array2DRowRealMatrix(left, false))
            .getSolver()
            .solve(new ArrayRealVector(right, false));
    for (int i = 0; i < chosen.length; i++) {
      solution[chosen[i]] = scaled.getEntry(i) / norm(chosen[i]);
    }
    return solution;
  }

  private double norm(int term) {
    return Math.sqrt(gram[term][term]);
  }
}
