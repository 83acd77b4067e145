package levee.proxy.dispatch;

import java.util.List;

/** What the headroom samples prove about one query's peak. */
public sealed interface PeakMeasurement {
  /** Disturbances below this share of a query's price do not spoil its measurement. */
  double TOLERANCE = 0.1;

  /**
   * A fall below this share of the price was not the query: it reused memory, or some was freed.
   */
  double LEAST_CREDIBLE = 0.25;

  record Caught(long bytes) implements PeakMeasurement {}

  enum Missed implements PeakMeasurement {
    NO_SCRAPE("no scrape came within 2 s of the reply"),
    OTHER_QUERIES("other queries ran at the same time"),
    NEIGHBOUR("something else took or freed memory"),
    TOO_SHALLOW("headroom hardly fell");

    public final String explanation;

    Missed(String explanation) {
      this.explanation = explanation;
    }
  }

  /** Judges the dips of all nodes together, since part of a query can fall on any of them. */
  static PeakMeasurement of(List<HeadroomDip> dips, long priceBytes) {
    long depth = dips.stream().mapToLong(HeadroomDip::depthBytes).sum();
    long drift = dips.stream().mapToLong(HeadroomDip::driftBytes).sum();
    long unreturned = dips.stream().mapToLong(HeadroomDip::unreturnedBytes).sum();
    // Riak's workers do keep some memory, so only more than the whole price points to a neighbour.
    if (drift > TOLERANCE * priceBytes
        || unreturned < -TOLERANCE * priceBytes
        || unreturned > priceBytes) {
      return Missed.NEIGHBOUR;
    }
    if (depth > priceBytes) {
      // Even part of a peak proves an underestimate.
      return new Caught(depth);
    }
    if (!dips.stream().allMatch(HeadroomDip::caught)) {
      return Missed.NO_SCRAPE;
    }
    return depth < LEAST_CREDIBLE * priceBytes ? Missed.TOO_SHALLOW : new Caught(depth);
  }
}
