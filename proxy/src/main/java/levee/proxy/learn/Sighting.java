package levee.proxy.learn;

import java.util.List;

/** What the headroom samples prove about one query's peak. */
sealed interface Sighting {
  /** Disturbances below this share of a query's price do not spoil its measurement. */
  double TOLERANCE = 0.1;

  /**
   * A fall below this share of the price was not the query: it reused memory, or some was freed.
   */
  double LEAST_CREDIBLE = 0.25;

  record Caught(long bytes) implements Sighting {}

  enum Missed implements Sighting {
    NO_SCRAPE("no scrape came within 2 s of the reply"),
    OTHER_QUERIES("other queries ran at the same time"),
    NEIGHBOUR("something else took or freed memory"),
    TOO_SHALLOW("headroom hardly fell");

    final String explanation;

    Missed(String explanation) {
      this.explanation = explanation;
    }
  }

  /** Judges the dips of all nodes together, since part of a query can fall on any of them. */
  static Sighting of(List<Dip> dips, long priceBytes) {
    long depth = dips.stream().mapToLong(Dip::depthBytes).sum();
    long drift = dips.stream().mapToLong(Dip::driftBytes).sum();
    long unreturned = dips.stream().mapToLong(Dip::unreturnedBytes).sum();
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
    if (!dips.stream().allMatch(Dip::caught)) {
      return Missed.NO_SCRAPE;
    }
    return depth < LEAST_CREDIBLE * priceBytes ? Missed.TOO_SHALLOW : new Caught(depth);
  }
}
