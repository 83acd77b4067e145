package levee.model.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RegressionTest {
  @Test
  void holdsAtZeroACoefficientThatWouldBeNegative() {
    var squares = new NonNegativeLeastSquares(2);
    // Exactly 3a - b.
    squares.add(new double[] {1, 0}, 3, 1);
    squares.add(new double[] {1, 1}, 2, 1);
    squares.add(new double[] {1, 2}, 1, 1);

    assertThat(squares.solve()).containsExactly(new double[] {2, 0}, within(1e-6));
  }

  @Test
  void solvesTermsOfVeryDifferentSizeAndTermsThatRepeat() {
    var squares = new NonNegativeLeastSquares(3);
    for (int i = 1; i <= 5; i++) {
      squares.add(new double[] {i * 1e9, i * i, i * i}, 2 * i + 7 * i * i, 1);
    }

    double[] solution = squares.solve();

    assertThat(solution[0]).isCloseTo(2e-9, withinPercentage(0.01));
    assertThat(solution[1] + solution[2]).isCloseTo(7, withinPercentage(0.01));
  }

  @Test
  void keepsANoisyStraightLineStraight() {
    var random = new Random(1);

    Polynomial fit = fit(rows -> 2000.0 * rows * (1 + 0.1 * random.nextGaussian()));

    assertThat(fit.partAt(at(900_000), RegressionTerms.COUNT, Polynomial.SIZE)).isZero();
    assertThat(fit.at(at(900_000))).isCloseTo(1.8e9, withinPercentage(5));
  }

  @Test
  void takesAHigherDegreeWhenItPredictsHeldOutPeaksBetter() {
    Polynomial fit = fit(rows -> 1000.0 * rows + 0.005 * rows * rows);

    assertThat(fit.at(at(100_000))).isCloseTo(1.5e8, withinPercentage(1));
    assertThat(fit.at(at(900_000))).isCloseTo(4.95e9, withinPercentage(1));
  }

  private static Polynomial fit(LongToDoubleFunction bytes) {
    var points =
        LongStream.rangeClosed(1, 100)
            .map(i -> i * 10_000)
            .mapToObj(rows -> new Regression.Point(at(rows), bytes.applyAsDouble(rows), 1))
            .toList();
    return new Regression(points, 1e6, Polynomial.ZERO).fit();
  }

  private static double[] at(long rows) {
    return Polynomial.expand(
        new Workload(rows, 0, 0, 0, 0, Workload.Kind.AGGREGATE, 0, 0, 0, false, false));
  }
}
