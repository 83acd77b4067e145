package levee.testbed.evaluation;

import java.util.List;
import levee.protocol.schema.TimeRange;
import org.apache.commons.math3.analysis.polynomials.PolynomialFunction;
import org.apache.commons.math3.fitting.PolynomialCurveFitter;
import org.apache.commons.math3.fitting.WeightedObservedPoint;

/**
 * The study's method, as published: rows from the whole table's monthly totals, prorated at the
 * range's ends, and one least-squares curve from those rows to memory.
 */
final class PublishedMethod {
  private static final int DEGREE = 2;

  private final List<Table.Month> months;
  private final PolynomialFunction curve;

  /**
   * @param samples a query for each month, then the training queries
   */
  PublishedMethod(List<Table.Month> months, List<Measured> samples) {
    this.months = months;
    var points =
        samples.stream()
            .map(
                s ->
                    new WeightedObservedPoint(
                        1, millionRows(s.query().range()), (double) s.peakBytes()))
            .toList();
    int degree = Math.min(DEGREE, points.size() - 1);
    curve = new PolynomialFunction(PolynomialCurveFitter.create(degree).fit(points));
  }

  long predictBytes(TimeRange range) {
    return (long) curve.value(millionRows(range));
  }

  double millionRows(TimeRange range) {
    double rows = 0;
    for (Table.Month month : months) {
      TimeRange whole = month.range();
      long overlapMs =
          Math.min(range.toMs(), whole.toMs()) - Math.max(range.fromMs(), whole.fromMs()) + 1;
      rows +=
          month.rows() * (Math.max(0.0, (double) overlapMs) / (whole.toMs() - whole.fromMs() + 1));
    }
    return rows / 1e6;
  }
}
