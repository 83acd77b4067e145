package levee.proxy.cluster;

/**
 * What the pings say of a node, and what the operator does.
 *
 * @param health never {@link NodeState#DRAINED}
 */
public record NodeStatus(NodeState health, Use use) {
  /** Whether the operator wants work sent to the node. */
  public enum Use {
    IN_SERVICE,
    DRAINED,
    /** It is no longer in the settings. */
    REMOVED
  }

  public NodeState state() {
    return use == Use.IN_SERVICE ? health : NodeState.DRAINED;
  }
}
