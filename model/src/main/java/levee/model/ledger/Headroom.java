package levee.model.ledger;

/** What is known of a node's free memory. */
public sealed interface Headroom {
  /** A measurement, taken at {@code sampledAtNanos} on the admission's clock. */
  record Known(long bytes, long sampledAtNanos) implements Headroom {}

  /** A budget that no measurement will ever correct. */
  record Fixed(long bytes) implements Headroom {}

  /** No usable measurement. The reason is quoted in refusals. */
  record Unknown(String reason) implements Headroom {}
}
