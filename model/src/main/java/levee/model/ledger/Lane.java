package levee.model.ledger;

import levee.model.cost.Price;

/** Small and large queries have separate queues, workers and memory, so neither jams the other. */
enum Lane {
  SMALL,
  LARGE;

  static Lane of(Claim claim, AdmissionLimits.Small small) {
    if (claim.turn().isStep()) {
      return LARGE;
    }
    Price price = claim.price();
    long busyNanos = Math.max(price.workNanos(), price.stallNanos());
    return price.bytes() <= small.maxBytes() && busyNanos <= small.maxWork().toNanos()
        ? SMALL
        : LARGE;
  }
}
