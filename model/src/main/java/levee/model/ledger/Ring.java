package levee.model.ledger;

/** A cluster's vnodes, and the nodes that share them. */
public record Ring(int size, int nodes) {
  /** Riak accepts no smaller ring. */
  public static final int MIN_SIZE = 8;

  public static final int DEFAULT_SIZE = 64;

  /** Nor a larger one. */
  public static final int MAX_SIZE = 1024;

  public Ring {
    if (size < 1 || nodes < 1) {
      throw new IllegalArgumentException("a ring has at least one vnode and one node");
    }
  }

  int vnodesPerNode() {
    return (size + nodes - 1) / nodes;
  }
}
