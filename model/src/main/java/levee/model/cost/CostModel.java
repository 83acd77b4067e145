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

  /**
   * A node of Riak TS 3.0 that has just started holds no memory to reuse, so a query takes this
   * share more there, up to {@link #WARM_UP_BYTES}.
   */
  private static final double WARM_UP_SHARE = 0.4;

  private static final double WARM_UP_BYTES = 30e6;

  private final ShippedFit prior;
  private final Polynomial memory;
  private final double margin;
  private final double mostWarmUpBytes;

  CostModel(ShippedFit prior, Polynomial memory, double margin) {
    this.prior = prior;
    this.memory = memory;
    this.margin = margin;
    this.mostWarmUpBytes = prior.version() == RiakVersion.TS_1_5 ? 0 : WARM_UP_BYTES;
  }

  /**
   * Fits the peaks that ship with Levee, but for those of restarted nodes, which the warm-up is
   * for. Takes some tens of milliseconds: call it once.
   */
  public static CostModel prior(RiakVersion version) {
    return fit(
        version,
        ShippedPeaks.read(version).stream()
            .filter(shipped -> !shipped.restarted())
            .map(ShippedPeaks.Shipped::peak)
            .toList());
  }

  static CostModel fit(RiakVersion version, List<Peak> peaks) {
    ShippedFit prior = ShippedFit.fit(version, peaks);
    double margin = new Residuals().add(prior.memory(), prior.points()).margin(COVERAGE);
    return new CostModel(prior, prior.memory(), margin);
  }

  public Price price(Workload workload) {
    return new Price(
        priceOf(memory.at(workload)),
        bounded(margin * memory.vnodesAt(workload)),
        bounded(ROUND_TRIP_NANOS + prior.time().at(workload)),
        bounded(prior.time().bufferedAt(workload)));
  }

  private long priceOf(double expectedBytes) {
    return bounded(
        margin * expectedBytes + Math.min(mostWarmUpBytes, WARM_UP_SHARE * expectedBytes));
  }

  /** The most likely peak on a node that has served queries before. */
  public long expectedBytes(Workload workload) {
    return bounded(memory.at(workload));
  }

  /** The ratio of a price, without a new node's warm-up, to the expected peak. */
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
