package levee.model.ledger;

import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import levee.model.cost.Price;

/** Charges the nodes for what a finished query has left in their allocators and their workers. */
final class Leftovers {
  private final List<NodeLedger> nodes;
  private final VnodeHeaps vnodes;
  private final Supplier<AdmissionLimits> limits;

  Leftovers(List<NodeLedger> nodes, VnodeHeaps vnodes, Supplier<AdmissionLimits> limits) {
    this.nodes = nodes;
    this.vnodes = vnodes;
    this.limits = limits;
  }

  /** Ends a query's charges, if it has any. Returns how much of it each node's sample holds. */
  IntToLongFunction release(List<NodeMemory.Charge> charges) {
    if (charges.isEmpty()) {
      return node -> 0;
    }
    // A node that was added after the query began has no charge.
    long[] seenBytes = new long[nodes.size()];
    for (int node = 0; node < charges.size(); node++) {
      seenBytes[node] = nodes.get(node).memory.releaseLarge(charges.get(node));
    }
    return node -> seenBytes[node];
  }

  /** The ledger catches up with a small query that used little at its next tick. */
  void add(
      int sentTo,
      Price used,
      Footprint footprint,
      Lane lane,
      IntToLongFunction seenBytes,
      long nowNanos) {
    boolean usedLittle = isLittle(used);
    if (usedLittle) {
      nodes.get(sentTo).memory.lingerSmall(used.bytes(), nowNanos);
    }
    if (usedLittle && lane == Lane.SMALL) {
      nodes.get(sentTo).memory.onAnswered(used, lane);
      vnodes.onRead(used.otherNodeBytes(), footprint, lane);
    } else {
      addToAll(sentTo, used, footprint, lane, seenBytes, nowNanos, nowNanos);
    }
  }

  /** For a statement that no worker ran. It neither leaves a heap in one, nor frees any. */
  void addWithoutWorkers(int sentTo, Price used, IntToLongFunction seenBytes, long nowNanos) {
    NodeMemory memory = nodes.get(sentTo).memory;
    if (isLittle(used)) {
      memory.lingerSmall(used.bytes(), nowNanos);
    } else {
      memory.lingerLarge(used.bytes(), seenBytes.applyAsLong(sentTo), nowNanos);
    }
    nodes.forEach(node -> node.memory.refresh(nowNanos));
  }

  /** What fades of one that used little is in its instance's figure for small queries. */
  void addOfPeer(
      PeerView.Query used, Footprint footprint, IntToLongFunction seenBytes, long nowNanos) {
    addToAll(
        used.node(),
        used.price(),
        footprint,
        Lane.LARGE,
        seenBytes,
        nowNanos - used.ageNanos(),
        nowNanos);
  }

  private boolean isLittle(Price used) {
    return used.bytes() <= limits.get().small().maxBytes();
  }

  private void addToAll(
      int sentTo,
      Price used,
      Footprint footprint,
      Lane lane,
      IntToLongFunction seenBytes,
      long endedNanos,
      long nowNanos) {
    vnodes.onRead(used.otherNodeBytes(), footprint, lane);
    for (NodeLedger node : nodes) {
      if (PeerCharges.coordinates(node, sentTo)) {
        node.memory.onAnswered(used, lane);
      }
      if (!isLittle(used)) {
        node.memory.lingerLarge(
            PeerCharges.bytesOn(node, sentTo, used), seenBytes.applyAsLong(node.index), endedNanos);
      }
      node.memory.refresh(nowNanos);
    }
  }
}
