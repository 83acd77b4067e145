package levee.model.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the node for a claim, and changes nothing.
 *
 * <p>The node that is sent a query is checked for its whole price. A large query's data may be read
 * on any other node, so each of those is checked for that share.
 */
final class NodeChooser {
  private final List<NodeLedger> nodes;
  private final long maxStallNanos;

  NodeChooser(List<NodeLedger> nodes, AdmissionLimits limits) {
    this.nodes = nodes;
    this.maxStallNanos = limits.workers().maxStall().toNanos();
  }

  Placement place(Claim claim, Lane lane) {
    Placement best = placeOn(nodes.get(Math.max(0, claim.preferredNode())), claim, lane);
    if (best.obstacle() == null && claim.preferredNode() != Claim.ANY_NODE) {
      return best;
    }
    for (NodeLedger node : nodes) {
      Placement other = placeOn(node, claim, lane);
      if (isBetter(other, best, lane)) {
        best = other;
      }
    }
    return best;
  }

  Placement placeOn(NodeLedger node, Claim claim, Lane lane) {
    if (claim.price().stallNanos() > maxStallNanos) {
      return new Placement(node, Reason.STALLS_NODE, node);
    }
    if (!node.available) {
      return new Placement(node, Reason.NO_NODE, node);
    }
    Reason obstacle = memoryObstacle(node, claim.price().bytes(), claim, lane);
    NodeLedger limiting = node;
    if (lane == Lane.LARGE) {
      for (NodeLedger other : nodes) {
        if (bearsShare(other, node, claim)) {
          Reason there = memoryObstacle(other, claim.price().otherNodeBytes(), claim, lane);
          if (distance(there) > distance(obstacle)) {
            obstacle = there;
            limiting = other;
          }
        }
      }
    }
    return new Placement(
        node, obstacle == null ? node.workers.obstacle(claim, lane) : obstacle, limiting);
  }

  private static boolean bearsShare(NodeLedger other, NodeLedger coordinator, Claim claim) {
    return other.index != coordinator.index
        && other.available
        && claim.price().otherNodeBytes() > 0;
  }

  private static @Nullable Reason memoryObstacle(
      NodeLedger node, long bytes, Claim claim, Lane lane) {
    if (bytes > node.memory.ceilingBytes(claim.threshold())) {
      return node.memory.known() ? Reason.NEVER_FITS : Reason.HEADROOM_UNKNOWN;
    }
    return bytes > node.memory.roomBytes(lane, claim.threshold()) ? Reason.MEMORY_BUSY : null;
  }

  /** Whether holding back other queries is enough to make room for this one. */
  boolean fitsWhenDrained(Claim claim, Lane lane) {
    for (NodeLedger node : nodes) {
      if (node.available && fitsWhenDrained(node, claim, lane)) {
        return true;
      }
    }
    return false;
  }

  private boolean fitsWhenDrained(NodeLedger node, Claim claim, Lane lane) {
    for (NodeLedger other : nodes) {
      if (lane == Lane.LARGE
          && bearsShare(other, node, claim)
          && claim.price().otherNodeBytes()
              > other.memory.roomWhenDrainedBytes(lane, claim.threshold())) {
        return false;
      }
    }
    return claim.price().bytes() <= node.memory.roomWhenDrainedBytes(lane, claim.threshold());
  }

  /** Small queries go where fewest run, and large ones where most memory is left. */
  private static boolean isBetter(Placement one, Placement other, Lane lane) {
    int nearer = distance(other.obstacle()) - distance(one.obstacle());
    if (nearer != 0) {
      return nearer > 0;
    }
    if (one.obstacle() == Reason.NEVER_FITS) {
      return one.node().memory.ceilingBytes(1) > other.node().memory.ceilingBytes(1);
    }
    int idler = other.node().workers.running(lane) - one.node().workers.running(lane);
    long roomier =
        one.node().memory.availableBytes().orElse(0)
            - other.node().memory.availableBytes().orElse(0);
    return (lane == Lane.SMALL || roomier == 0) ? idler > 0 : roomier > 0;
  }

  /** How far an obstacle leaves a claim from running. */
  private static int distance(@Nullable Reason obstacle) {
    if (obstacle == null) {
      return 0;
    }
    return switch (obstacle) {
      case WORKERS_BUSY, BUFFER_BUSY, QUEUED_BEHIND, QUEUE_FULL -> 1;
      case MEMORY_BUSY -> 2;
      case HEADROOM_UNKNOWN -> 3;
      case NEVER_FITS, STALLS_NODE -> 4;
      case NO_NODE -> 5;
    };
  }
}
