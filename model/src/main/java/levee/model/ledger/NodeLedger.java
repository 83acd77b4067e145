package levee.model.ledger;

import java.util.function.Supplier;
import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/** All that admission knows of one node. */
final class NodeLedger {
  final int index;
  final NodeMemory memory;
  final NodeWorkers workers;
  NodeRole role = NodeRole.SERVING;

  /** Null until it is known. */
  @Nullable RiakVersion version;

  NodeLedger(int index, Supplier<AdmissionLimits> limits, VnodeHeaps vnodes) {
    this.index = index;
    this.memory = new NodeMemory(limits, vnodes);
    this.workers = new NodeWorkers(() -> limits.get().workers());
  }

  boolean serves() {
    return role == NodeRole.SERVING;
  }

  boolean serves(Claim claim) {
    return serves() && runs(claim.version());
  }

  boolean runs(@Nullable RiakVersion wanted) {
    return wanted == null || version == null || version == wanted;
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
