package levee.model.cost;

/**
 * A fit in {@link Terms}, plus powers of the matched rows up to its degree. No coefficient is
 * negative.
 *
 * <p>The vnodes' sum and the coordinator's are added in quadrature, because the coordinator reuses
 * memory that the vnodes have freed: the larger of the two hides most of the smaller.
 */
final class Polynomial {
  static final int MAX_DEGREE = 3;

  /** The terms, then the square and the cube. */
  static final int SIZE = Terms.COUNT + MAX_DEGREE - 1;

  static final Polynomial ZERO = new Polynomial(new double[SIZE]);

  /** About the largest query measured. Past it a power goes on as a straight line. */
  private static final double MEASURED_ROWS = 1e6;

  private final double[] coefficients;

  Polynomial(double[] coefficients) {
    this.coefficients = coefficients.clone();
  }

  /** The values that a polynomial's coefficients multiply. */
  static double[] expand(Workload workload) {
    double[] values = Terms.of(workload, SIZE);
    double rows = (double) workload.rowsMatched();
    double bend = Math.min(1, rows / MEASURED_ROWS);
    values[Terms.COUNT] = rows * bend;
    values[Terms.COUNT + 1] = rows * bend * bend;
    return values;
  }

  /** How many of the expanded values a polynomial of this degree uses. */
  static int size(int degree) {
    return Terms.COUNT + degree - 1;
  }

  double at(double[] values) {
    double vnodes = vnodesAt(values);
    double coordinator = partAt(values, 0, Terms.FIRST_VNODE);
    return Math.sqrt(vnodes * vnodes + coordinator * coordinator);
  }

  /**
   * The derivative of {@link #at} by each coefficient. Times the coefficients, it gives it back.
   */
  double[] gradientAt(double[] values) {
    double[] gradient = values.clone();
    double total = at(values);
    if (total > 0) {
      double vnodes = vnodesAt(values) / total;
      double coordinator = partAt(values, 0, Terms.FIRST_VNODE) / total;
      for (int i = 0; i < SIZE; i++) {
        gradient[i] *= i < Terms.FIRST_VNODE ? coordinator : vnodes;
      }
    }
    return gradient;
  }

  double vnodesAt(double[] values) {
    return partAt(values, Terms.FIRST_VNODE, SIZE);
  }

  double partAt(double[] values, int fromTerm, int endTerm) {
    double sum = 0;
    for (int i = fromTerm; i < endTerm; i++) {
      sum += coefficients[i] * values[i];
    }
    return sum;
  }

  Polynomial plus(double factor, Polynomial other) {
    var sum = new double[SIZE];
    for (int i = 0; i < SIZE; i++) {
      sum[i] = coefficients[i] + factor * other.coefficients[i];
    }
    return new Polynomial(sum);
  }
}
