package levee.proxy.app;

import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.model.ledger.NodeRole;
import levee.proxy.cluster.NodeState;
import levee.proxy.cluster.NodeStatus;
import levee.proxy.cluster.Topology;

/**
 * Tells admission which nodes are up and what headroom they have. A sample from while a node was
 * down shows memory that the node has since taken back, so after a return only a fresh one counts.
 */
final class AdmissionFeed implements Topology.Listener {
  private static final Headroom AWAITED = new Headroom.Unknown("the node has just come back");

  private final Admission admission;
  private final LongSupplier clock;
  private final Headroom[] latest;
  private final OptionalLong[] returnedAtNanos;

  AdmissionFeed(int nodes, Admission admission, LongSupplier clock) {
    this.admission = admission;
    this.clock = clock;
    this.latest = new Headroom[nodes];
    this.returnedAtNanos = new OptionalLong[nodes];
    Arrays.fill(latest, new Headroom.Unknown("no sample has arrived yet"));
    Arrays.fill(returnedAtNanos, OptionalLong.empty());
    for (int node = 0; node < nodes; node++) {
      admission.setRole(node, NodeRole.ABSENT);
    }
  }

  synchronized void onHeadroom(int node, Headroom headroom) {
    latest[node] = headroom;
    OptionalLong returned = returnedAtNanos[node];
    boolean outdated =
        headroom instanceof Headroom.Known sample
            && returned.isPresent()
            && sample.sampledAtNanos() - returned.getAsLong() < 0;
    admission.onHeadroom(node, outdated ? AWAITED : headroom);
  }

  @Override
  public synchronized void onChange(int node, NodeStatus from, NodeStatus to) {
    if (from.health() == NodeState.DOWN && to.health() != NodeState.DOWN) {
      returnedAtNanos[node] = OptionalLong.of(clock.getAsLong());
      onHeadroom(node, latest[node]);
    }
    admission.setRole(node, role(to));
  }

  private static NodeRole role(NodeStatus status) {
    boolean up = status.health() == NodeState.HEALTHY;
    return switch (status.use()) {
      case IN_SERVICE -> up ? NodeRole.SERVING : NodeRole.ABSENT;
      case DRAINED -> up ? NodeRole.READING : NodeRole.ABSENT;
      case REMOVED -> NodeRole.REMOVED;
    };
  }
}
