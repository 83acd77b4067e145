package levee.model.cost;

import java.util.List;
import levee.protocol.schema.RiakVersion;

/** Prices workloads. Immutable; a price is never negative and never falls as a workload grows. */
public final class CostModel {
  /**
   * The share of measured peaks that lie under their price. With the default threshold's tenth on
   * top it is 92%. On held-out tables, more would refuse several safe queries for each dangerous
   * one.
   */
  static final double COVERAGE = 0.7;

  private static final double ROUND_TRIP_NANOS = 2e6;

  private final ShippedFit prior;
  private final Polynomial memory;
  private final double margin;

  CostModel(ShippedFit prior, Polynomial memory, double margin) {
    this.prior = prior;
    this.memory = memory;
    this.margin = margin;
  }

  /** Fits the peaks that ship with Levee. Takes some tens of milliseconds: call it once. */
  public static CostModel prior(RiakVersion version) {
    return fit(ShippedPeaks.read(version));
  }

  static CostModel fit(List<Peak> peaks) {
    ShippedFit prior = ShippedFit.fit(peaks);
    double margin = new Residuals().add(prior.memory(), prior.points()).margin(COVERAGE);
    return new CostModel(prior, prior.memory(), margin);
  }

  public Price price(Workload workload) {

    return new Price(
        bounded(margin * memory.at(workload)),
        bounded(margin * memory.vnodesAt(workload)),
        bounded(ROUND_TRIP_NANOS + prior.time().at(workload)),
        bounded(prior.time().bufferedAt(workload)));
  }

  /** The most likely peak: the price without its margin. */
  public long expectedBytes(Workload workload) {
    return bounded(memory.at(workload));
  }

  /** The ratio of a price to the expected peak. */
  public double margin() {
    return margin;
  }

  ShippedFit evidence() {
    return prior;
  }

  private static long bounded(double value) {
    return Math.min(Price.MAX, (long) Math.ceil(value));
  }
}
