package levee.model.ledger;

import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import levee.model.cost.Price;
import org.jspecify.annotations.Nullable;

/**
 * Finds the node for a claim, and changes nothing.
 *
 * <p>The node that is sent a query is checked for its whole price. A large query's data may be read
 * on any other node, so each of those is checked for that share.
 */
final class NodeChooser {
  private final List<NodeLedger> nodes;
  private final Supplier<AdmissionLimits> limits;
  private final BooleanSupplier largeHeldBack;

  NodeChooser(
      List<NodeLedger> nodes, Supplier<AdmissionLimits> limits, BooleanSupplier largeHeldBack) {
    this.largeHeldBack = largeHeldBack;
    this.nodes = nodes;
    this.limits = limits;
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

  boolean hasServingNode() {
    return nodes.stream().anyMatch(NodeLedger::serves);
  }

  Placement placeOn(NodeLedger node, Claim claim, Lane lane) {
    if (claim.price().stallNanos() > claim.maxStall(limits.get()).toNanos()) {
      return new Placement(node, Reason.STALLS_NODE, node);
    }
    if (!node.serves(claim)) {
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
    if (obstacle == null || obstacle.temporary()) {
      if (claim.excessBytes() > 0
          && claim.bound().bytes() > boundRoomBytes(node, claim.bound(), lane, claim.threshold())) {
        obstacle = Reason.LOOSE_BOUND;
      } else if (!fitsBesideBounds(node, claim, lane)) {
        obstacle =
            obstacle == null && lane == Lane.SMALL ? behindBounds(node, claim) : Reason.MEMORY_BUSY;
      }
    }
    if (obstacle == null && claim.needsWorker()) {
      obstacle = node.workers.obstacle(claim, lane);
      if (obstacle == null && lane == Lane.LARGE && largeHeldBack.getAsBoolean()) {
        obstacle = Reason.QUEUED_BEHIND;
      }
    }
    return new Placement(node, obstacle, limiting);
  }

  /** Memory is not short for a small query that only others' bounds keep waiting. */
  private static Reason behindBounds(NodeLedger node, Claim claim) {
    return node.workers.running(Lane.LARGE) > 0
        ? Reason.NOT_QUIET
        : Objects.requireNonNullElse(
            node.workers.obstacle(claim, Lane.SMALL), Reason.QUEUED_BEHIND);
  }

  private boolean fitsBesideBounds(NodeLedger coordinator, Claim claim, Lane lane) {
    for (NodeLedger node : nodes) {
      boolean own = node.index == coordinator.index;
      long bytes = own ? claim.bound().bytes() : claim.bound().otherNodeBytes();
      if ((own || (lane == Lane.LARGE && bearsShare(node, coordinator, claim)))
          && (claim.excessBytes() > 0 || node.memory.hasExcess())
          && bytes > node.memory.boundRoomBytes(lane, claim.threshold())) {
        return false;
      }
    }
    return true;
  }

  /** The largest bound of this shape that a node would take, once its lane's queries have ended. */
  long boundRoomBytes(NodeLedger coordinator, Price bound, Lane lane, double threshold) {
    long room = coordinator.memory.boundRoomWhenDrainedBytes(lane, threshold);
    for (NodeLedger other : nodes) {
      if (other.index != coordinator.index && other.readsRows() && bound.otherNodeBytes() > 0) {
        double whole = (double) bound.bytes() / (double) bound.otherNodeBytes();
        room =
            Math.min(
                room,
                (long) (whole * (double) other.memory.boundRoomWhenDrainedBytes(lane, threshold)));
      }
    }
    return room;
  }

  private static boolean bearsShare(NodeLedger other, NodeLedger coordinator, Claim claim) {
    return other.index != coordinator.index
        && other.readsRows()
        && claim.price().otherNodeBytes() > 0;
  }

  private static @Nullable Reason memoryObstacle(
      NodeLedger node, long bytes, Claim claim, Lane lane) {
    if (bytes > node.memory.ceilingBytes(claim.threshold())) {
      return node.memory.known() ? Reason.NEVER_FITS : Reason.HEADROOM_UNKNOWN;
    }
    // What a query's own slices have left behind must not stop it halfway.
    boolean fitsAllowance =
        claim.turn() == Claim.Turn.NEXT_STEP
            && bytes <= node.memory.roomBytes(Lane.SMALL, claim.threshold());
    return fitsAllowance || bytes <= node.memory.roomBytes(lane, claim.threshold())
        ? null
        : Reason.MEMORY_BUSY;
  }

  /** Whether holding back other queries is enough to make room for this one. */
  boolean fitsWhenDrained(Claim claim, Lane lane) {
    for (NodeLedger node : nodes) {
      if (node.serves(claim) && fitsWhenDrained(node, claim, lane)) {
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
      case WORKERS_BUSY, BUFFER_BUSY, NOT_QUIET, QUEUED_BEHIND, QUEUE_FULL -> 1;
      case MEMORY_BUSY -> 2;
      case LOOSE_BOUND -> 3;
      case HEADROOM_UNKNOWN -> 4;
      case NEVER_FITS, STALLS_NODE -> 5;
      case NO_NODE -> 6;
    };
  }
}
