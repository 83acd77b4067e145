package levee.model.ledger;

/**
 * Which of a node's vnode workers a query reaches. They keep memory after it, so this decides how
 * long it is charged, and never whether it fits.
 *
 * @param partition a hash of the table, the series and the first quantum
 * @param quanta how many quanta it reads, each on a worker of its own
 */
public record Footprint(int partition, long quanta) {
  /** The dearest case: one quantum, and always the same. */
  public static final Footprint UNKNOWN = new Footprint(0, 1);
}
