package levee.model.cost;

/**
 * A fit in {@link RegressionTerms}, plus powers of the matched rows up to its degree. No
 * coefficient is negative.
 *
 * <p>The vnodes' sum and the coordinator's are added in quadrature, because the coordinator reuses
 * memory that the vnodes have freed: the larger of the two hides most of the smaller.
 */
final class Polynomial {
  static final int MAX_DEGREE = 3;

  /** The terms, then the square and the cube. */
  static final int SIZE = RegressionTerms.COUNT + MAX_DEGREE - 1;

  static final Polynomial ZERO = new Polynomial(new double[SIZE]);

  private final double[] coefficients;

  Polynomial(double[] coefficients) {
    this.coefficients = coefficients.clone();
  }

  /** So much for each matched row, and nothing else. */
  static Polynomial ofMatchedRows(double perRow) {
    var coefficients = new double[SIZE];
    coefficients[RegressionTerms.MATCHED] = perRow;
    return new Polynomial(coefficients);
  }

  /** The values that a polynomial's coefficients multiply. */
  static double[] expand(Workload workload) {
    var values = new double[SIZE];
    var alone = new double[SIZE];
    for (int i = 0; i < SIZE; i++) {
      alone[i] = 1;
      values[i] =
          RegressionTerms.coordinator(workload, alone) + RegressionTerms.vnodes(workload, alone);
      alone[i] = 0;
    }
    return values;
  }

  /** How many of the expanded values a polynomial of this degree uses. */
  static int size(int degree) {
    return RegressionTerms.COUNT + degree - 1;
  }

  double at(Workload workload) {
    return inQuadrature(vnodesAt(workload), RegressionTerms.coordinator(workload, coefficients));
  }

  double at(double[] values) {
    return inQuadrature(
        partAt(values, RegressionTerms.FIRST_VNODE, SIZE),
        partAt(values, 0, RegressionTerms.FIRST_VNODE));
  }

  double vnodesAt(Workload workload) {
    return RegressionTerms.vnodes(workload, coefficients);
  }

  double bufferedAt(Workload workload) {
    return RegressionTerms.buffered(workload, coefficients);
  }

  private static double inQuadrature(double vnodes, double coordinator) {
    return Math.sqrt(vnodes * vnodes + coordinator * coordinator);
  }

  /**
   * The derivative of {@link #at} by each coefficient. Times the coefficients, it gives it back.
   */
  double[] gradientAt(double[] values) {
    double[] gradient = values.clone();
    double total = at(values);
    if (total > 0) {
      double vnodes = partAt(values, RegressionTerms.FIRST_VNODE, SIZE) / total;
      double coordinator = partAt(values, 0, RegressionTerms.FIRST_VNODE) / total;
      for (int i = 0; i < SIZE; i++) {
        gradient[i] *= i < RegressionTerms.FIRST_VNODE ? coordinator : vnodes;
      }
    }
    return gradient;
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
