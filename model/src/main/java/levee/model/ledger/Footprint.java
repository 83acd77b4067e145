package levee.model.ledger;

/**
 * Which vnode workers a query reaches. They keep memory after it.
 *
 * @param partition a number for its first quantum, which is one more for the series' next quantum
 * @param quanta how many quanta its rows fill, each read by a worker of its own
 */
public record Footprint(int partition, long quanta) {
  /** One quantum, and always the same. */
  public static final Footprint UNKNOWN = new Footprint(0, 1);
}
