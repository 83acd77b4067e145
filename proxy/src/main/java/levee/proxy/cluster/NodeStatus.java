package levee.proxy.cluster;

import levee.protocol.schema.RiakVersion;

/**
 * What the pings say of a node, and what the operator does.
 *
 * @param health never {@link NodeState#DRAINED}
 * @param version as which it is treated. It is read before the node is first healthy
 */
public record NodeStatus(NodeState health, Use use, RiakVersion version) {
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

  NodeStatus with(NodeState other) {
    return new NodeStatus(other, use, version);
  }

  NodeStatus with(Use other) {
    return new NodeStatus(health, other, version);
  }

  NodeStatus with(RiakVersion other) {
    return new NodeStatus(health, use, other);
  }
}
