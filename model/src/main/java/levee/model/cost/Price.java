package levee.model.cost;

/**
 * What a query is expected to take from the cluster.
 *
 * @param bytes upper bound on the rise in resident memory, if all of it falls on one node
 * @param otherNodeBytes the part of {@code bytes} that may fall on a node other than the one asked
 * @param workNanos how long the node works on it, whether or not anyone waits for the reply
 * @param stallNanos how long it holds the query buffer, which every SELECT on the node must call
 */
public record Price(long bytes, long otherNodeBytes, long workNanos, long stallNanos) {
  /** No price exceeds this exabyte or these 36 years, so a few can be added without overflow. */
  public static final long MAX = 1L << 60;

  public Price {
    if ((bytes | otherNodeBytes | workNanos | stallNanos) < 0) {
      throw new IllegalArgumentException("a price cannot be negative");
    }
  }
}
