package levee.proxy.app;

import java.util.HashMap;
import java.util.Map;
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
  private static final Headroom NONE_YET = new Headroom.Unknown("no sample has arrived yet");

  private final Admission admission;
  private final LongSupplier clock;
  private final Map<Integer, Headroom> latest = new HashMap<>();
  private final Map<Integer, Long> returnedAtNanos = new HashMap<>();

  AdmissionFeed(int nodes, Admission admission, LongSupplier clock) {
    this.admission = admission;
    this.clock = clock;
    for (int node = 0; node < nodes; node++) {
      admission.setRole(node, NodeRole.ABSENT);
    }
  }

  synchronized void onHeadroom(int node, Headroom headroom) {
    latest.put(node, headroom);
    Long returned = returnedAtNanos.get(node);
    boolean outdated =
        headroom instanceof Headroom.Known sample
            && returned != null
            && sample.sampledAtNanos() - returned < 0;
    admission.onHeadroom(node, outdated ? AWAITED : headroom);
  }

  @Override
  public synchronized void onChange(int node, NodeStatus from, NodeStatus to) {
    if (from.health().isStopped() && !to.health().isStopped()) {
      returnedAtNanos.put(node, clock.getAsLong());
      onHeadroom(node, latest.getOrDefault(node, NONE_YET));
    }
    admission.setVersion(node, to.version());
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
