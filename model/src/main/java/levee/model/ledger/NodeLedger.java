package levee.model.ledger;

import java.util.function.Supplier;

/** All that admission knows of one node. */
final class NodeLedger {
  final int index;
  final NodeMemory memory;
  final NodeWorkers workers;
  NodeRole role = NodeRole.SERVING;

  NodeLedger(int index, Supplier<AdmissionLimits> limits, VnodeHeaps vnodes) {
    this.index = index;
    this.memory = new NodeMemory(limits, vnodes);
    this.workers = new NodeWorkers(() -> limits.get().workers());
  }

  boolean serves() {
    return role == NodeRole.SERVING;
  }

  boolean readsRows() {
    return serves() || role == NodeRole.READING;
  }

  LedgerSnapshot.Node snapshot() {
    return new LedgerSnapshot.Node(
        serves(),
        memory.reported(),
        memory.atRestBytes(),
        memory.availableBytes(),
        memory.reservedBytes(),
        memory.lingeringBytes(),
        workers.running(Lane.SMALL),
        workers.running(Lane.LARGE));
  }
}
