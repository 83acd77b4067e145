package levee.model.cost;

import java.util.ArrayList;
import java.util.List;
import levee.model.cost.Regression.Point;
import levee.protocol.schema.RiakVersion;

/**
 * What is believed before a cluster has been seen: the fits to the shipped peaks, and the evidence
 * for them, which a refit weighs against the cluster's own.
 *
 * @param points the shipped peaks, weighted so that together they count as {@link #WEIGHT} peaks
 */
record ShippedFit(RiakVersion version, Polynomial memory, Polynomial time, List<Point> points) {
  /** Few, since they come from other tables on another machine. */
  static final double WEIGHT = 10;

  /** Smaller peaks hide in memory that the node already holds. */
  static final double NOISE_BYTES = 25e6;

  /**
   * On the measured ring of 8, Riak TS 3.0 takes no more for an aggregate once every worker has
   * grown a heap. A larger ring has more workers, so no row is taken to be free.
   */
  private static final double LEAST_ROW_BYTES = 300;

  private static final double NOISE_NANOS = 0.3e9;

  static ShippedFit fit(RiakVersion version, List<Peak> peaks) {
    var memory = new ArrayList<Point>();
    var time = new ArrayList<Point>();
    for (Peak peak : peaks) {
      double[] values = values(version, peak.workload());
      memory.add(new Point(values, (double) peak.bytes(), WEIGHT / peaks.size()));
      time.add(new Point(values, (double) peak.elapsedNanos(), 1));
    }
    Polynomial floor =
        version == RiakVersion.TS_1_5 ? Polynomial.ZERO : Polynomial.ofMatchedRows(LEAST_ROW_BYTES);
    return new ShippedFit(
        version,
        new Regression(memory, NOISE_BYTES, floor).fit(),
        new Regression(time, NOISE_NANOS, Polynomial.ZERO).fit(),
        List.copyOf(memory));
  }

  /** The values of the terms that a version is fitted in. The others are 0. */
  static double[] values(RiakVersion version, Workload workload) {
    double[] values = Polynomial.expand(workload);
    if (version == RiakVersion.TS_1_5) {
      RegressionTerms.SINCE_3_0.forEach(term -> values[term] = 0);
    }
    return values;
  }
}
