package levee.model.ledger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import levee.model.cost.Price;
import levee.model.ledger.PeerView.Query;

/**
 * Charges other instances' large queries to the nodes just as this instance's own are charged. So
 * each instance judges the whole fleet's work against its own samples, on its own clock.
 */
final class PeerCharges {
  /** Long enough for an instance with a queue to see a free worker, and to take it. */
  private static final long YIELD_NANOS = Duration.ofMillis(70).toNanos();

  /** What waits elsewhere may not fit anyway, so giving way takes a bounded part of the time. */
  private static final long YIELD_EVERY_NANOS = 4 * YIELD_NANOS;

  private static final class Mirror {
    final Query query;
    final List<NodeMemory.Charge> charges;
    long listedAtNanos;
    boolean listed;

    Mirror(Query query, List<NodeMemory.Charge> charges) {
      this.query = query;
      this.charges = charges;
    }
  }

  private final List<NodeLedger> nodes;
  private final Leftovers leftovers;
  private final Supplier<AdmissionLimits> limits;
  private final Map<String, Mirror> mirrors = new HashMap<>();
  private boolean waiting;
  private long yieldedAtNanos;
  private long changes;
  private int nextPartition;
  private PeerView.Share share = PeerView.Share.WHOLE;

  PeerCharges(
      List<NodeLedger> nodes,
      Leftovers leftovers,
      Supplier<AdmissionLimits> limits,
      long nowNanos) {
    this.leftovers = leftovers;
    this.nodes = nodes;
    this.limits = limits;
    this.yieldedAtNanos = nowNanos - YIELD_EVERY_NANOS;
  }

  /** Grows whenever something is learned that could overturn an earlier decision. */
  long changes() {
    return changes;
  }

  /** For a node that is added between two views. */
  void applyShare(NodeLedger node) {
    node.memory.setFleet(share, 0);
    node.workers.setShare(share);
  }

  void apply(PeerView view, long nowNanos) {
    if (!view.share().equals(share)) {
      share = view.share();
      changes++;
    }
    waiting = view.demand().waiting();
    List<Long> lingering = view.demand().smallLingeringBytes();
    for (NodeLedger node : nodes) {
      // The view may be from before the node was added.
      node.memory.setFleet(share, node.index < lingering.size() ? lingering.get(node.index) : 0);
      node.workers.setShare(share);
    }
    for (Query query : view.settled()) {
      Mirror mirror = mirrors.remove(query.token());
      end(mirror == null ? start(query, nowNanos) : mirror, query, nowNanos);
    }
    mirrors.values().forEach(mirror -> mirror.listed = false);
    for (Query query : view.running()) {
      Mirror mirror = mirrors.computeIfAbsent(query.token(), token -> start(query, nowNanos));
      mirror.listed = true;
      mirror.listedAtNanos = nowNanos;
    }
    nodes.forEach(node -> node.memory.refresh(nowNanos));
  }

  /**
   * A query that is no longer listed, and was never settled, has lost its instance or its ledger.
   * Neither stops the node, so it is held like one of this instance's that will never reply.
   */
  void tick(long nowNanos) {
    for (var each = mirrors.values().iterator(); each.hasNext(); ) {
      Mirror mirror = each.next();
      if (!mirror.listed
          && nowNanos - mirror.listedAtNanos
              >= limits.get().workers().holdNanos(mirror.query.price())) {
        each.remove();
        end(mirror, mirror.query, nowNanos);
      }
    }
    if (nowNanos - yieldedAtNanos >= YIELD_NANOS) {
      nodes.forEach(node -> node.workers.yielding = false);
    }
  }

  /** Judges an own large reservation again, if more is known than when it was made. */
  boolean stillFits(Reservation own, NodeChooser router, long nowNanos) {
    if (own.peerChanges == changes) {
      return true;
    }
    NodeLedger coordinator = nodes.get(own.node());
    coordinator.workers.add(own.claim, Lane.LARGE, -1);
    var unused = leftovers.release(own.charges);
    coordinator.memory.addExcess(Lane.LARGE, -own.claim.excessBytes());
    Reason obstacle = router.placeOn(coordinator, own.claim, Lane.LARGE).obstacle();
    coordinator.memory.addExcess(Lane.LARGE, own.claim.excessBytes());
    coordinator.workers.add(own.claim, Lane.LARGE, 1);
    own.charges = charge(own.node(), own.price(), nowNanos);
    // Giving way is for claims that have not had their turn yet.
    return obstacle == null || obstacle == Reason.QUEUED_BEHIND;
  }

  /** An instance is the first to know that its query has ended, and would keep the worker. */
  void onOwnQueryEnded(long nowNanos) {
    if (waiting && nowNanos - yieldedAtNanos >= YIELD_EVERY_NANOS) {
      yieldedAtNanos = nowNanos;
      nodes.forEach(node -> node.workers.yielding = true);
    }
  }

  private Mirror start(Query query, long nowNanos) {
    changes++;
    for (NodeLedger node : nodes) {
      if (coordinates(node, query.node())) {
        node.workers.add(query.price(), Lane.LARGE, 1);
      }
    }
    return new Mirror(query, charge(query.node(), query.price(), nowNanos));
  }

  private List<NodeMemory.Charge> charge(int sentTo, Price price, long nowNanos) {
    List<NodeMemory.Charge> charges = new ArrayList<>(nodes.size());
    for (NodeLedger node : nodes) {
      charges.add(
          node.memory.chargeLarge(bytesOn(node, sentTo, price), price.workNanos(), nowNanos));
    }
    return charges;
  }

  private void end(Mirror mirror, Query used, long nowNanos) {
    for (NodeLedger node : nodes.subList(0, mirror.charges.size())) {
      if (coordinates(node, mirror.query.node())) {
        node.workers.add(mirror.query.price(), Lane.LARGE, -1);
      }
    }
    IntToLongFunction seenBytes = leftovers.release(mirror.charges);
    // Its partitions are not told, so they are taken to be new ones.
    var footprint = new Footprint(nextPartition, used.quanta());
    nextPartition += (int) used.quanta();
    leftovers.addOfPeer(used, footprint, seenBytes, nowNanos);
  }

  static boolean coordinates(NodeLedger node, int sentTo) {
    return sentTo == node.index || sentTo == Query.UNLISTED;
  }

  static long bytesOn(NodeLedger node, int sentTo, Price price) {
    return coordinates(node, sentTo) ? price.bytes() : price.otherNodeBytes();
  }
}
