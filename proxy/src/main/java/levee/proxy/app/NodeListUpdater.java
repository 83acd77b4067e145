package levee.proxy.app;

import java.util.List;
import java.util.Optional;
import levee.model.ledger.Admission;
import levee.proxy.cluster.Cluster;
import levee.proxy.cluster.NodeStatus;
import levee.proxy.cluster.Topology;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.fleet.Fleet;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.HeadroomSettings;

/** Gives a changed list of nodes to every part of the server that keeps something for each. */
final class NodeListUpdater {
  record Parts(
      Admission admission,
      Optional<Fleet> fleet,
      PeakWatcher peaks,
      HeadroomPoller poller,
      Cluster cluster) {}

  private final Parts parts;
  private volatile NodeNumbers numbers;

  NodeListUpdater(List<HostPort> nodes, Parts parts) {
    this.parts = parts;
    this.numbers = NodeNumbers.of(nodes);
  }

  NodeNumbers numbers() {
    return numbers;
  }

  /** Checks the change, and returns what makes it. Only the check throws. */
  Runnable prepare(List<HostPort> nodes, HeadroomSettings headroom) {
    NodeNumbers next = numbers.changedTo(nodes);
    if (next.listed().stream().allMatch(this::isDrained)) {
      throw new ConfigException("nodes: every node that would be left is drained; undrain one");
    }
    HeadroomPoller.Target target = parts.poller().target(headroom, next);
    return () -> apply(next, target);
  }

  private boolean isDrained(int node) {
    Topology topology = parts.cluster().connector().topology();
    return node < numbers.count() && topology.status(node).use() == NodeStatus.Use.DRAINED;
  }

  /** The cluster comes last: once it has a node, the node's number can reach any other part. */
  private void apply(NodeNumbers next, HeadroomPoller.Target target) {
    for (int node = numbers.count(); node < next.count(); node++) {
      parts.admission().addNode();
    }
    parts.fleet().ifPresent(fleet -> fleet.setNodes(next));
    parts.peaks().setNodes(next.listed());
    // One node in use whose headroom is unknown would stop the large queries of all.
    parts.poller().watch(target).join();
    parts.cluster().setNodes(next);
    numbers = next;
  }
}
