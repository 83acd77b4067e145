package levee.proxy.admin;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import levee.model.ledger.Admission;
import levee.model.ledger.LedgerSnapshot;
import levee.protocol.wire.NodeVersion;
import levee.proxy.cluster.Cluster;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.NodeStatus;
import levee.proxy.cluster.Topology;
import org.jspecify.annotations.Nullable;

/** Lists the nodes, takes one out of service, and puts it back. */
public final class NodeRoutes {
  public static final String PATH = "/api/v1/nodes";

  /**
   * One node.
   *
   * @param health what its state would be if it were not drained
   * @param version the release of Riak TS as which it is treated; null until it has been reached
   * @param serverVersion what its server info says
   * @param requests those of this Levee that it has not finished answering
   * @param queries those that the ledger holds there, which includes any that timed out and still
   *     run, and the large ones of other instances
   */
  record Node(
      String address,
      String state,
      String health,
      @Nullable String version,
      @Nullable String serverVersion,
      int requests,
      int queries,
      boolean idle) {}

  private final Cluster cluster;
  private final Connector connector;
  private final Topology topology;
  private final Admission admission;

  public NodeRoutes(Cluster cluster, Admission admission) {
    this.cluster = cluster;
    this.connector = cluster.connector();
    this.topology = connector.topology();
    this.admission = admission;
  }

  public void addTo(AdminServer admin) {
    admin
        .route(
            "GET",
            PATH,
            request -> AdminResponse.json(topology.listed().stream().map(this::describe).toList()))
        .route("POST", PATH + "/{node}/drain", request -> drain(named(request)))
        .route("POST", PATH + "/{node}/undrain", request -> undrain(named(request)));
  }

  private AdminResponse drain(int node) {
    if (!topology.drain(node)) {
      throw new AdminException(
          409,
          "%s is not drained, since no other node is healthy and clients would have none: %s"
              .formatted(connector.address(node), states()));
    }
    return AdminResponse.json(describe(node));
  }

  private AdminResponse undrain(int node) {
    topology.undrain(node);
    return AdminResponse.json(describe(node));
  }

  /** The port may be left out if the host has one node. */
  private int named(AdminRequest request) {
    String name = request.pathParameter("node");
    List<Integer> found =
        topology.listed().stream()
            .filter(
                node ->
                    connector.address(node).toString().equalsIgnoreCase(name)
                        || connector.address(node).host().equalsIgnoreCase(name))
            .toList();
    if (found.size() != 1) {
      throw new AdminException(404, "name one of the nodes, as HOST:PORT: " + states());
    }
    return found.get(0);
  }

  private String states() {
    return topology.listed().stream()
        .map(node -> "%s (%s)".formatted(connector.address(node), topology.state(node).label()))
        .collect(Collectors.joining(", "));
  }

  private Node describe(int node) {
    NodeStatus status = topology.status(node);
    LedgerSnapshot.Node ledger = admission.snapshot().nodes().get(node);
    int requests = connector.requestsUnderWay(node);
    int queries = ledger.runningSmall() + ledger.runningLarge();
    Optional<NodeVersion> version = cluster.version(node);
    return new Node(
        connector.address(node).toString(),
        status.state().label(),
        status.health().label(),
        version.map(stated -> stated.nearest().release()).orElse(null),
        version.map(NodeVersion::serverVersion).orElse(null),
        requests,
        queries,
        requests == 0 && queries == 0);
  }
}
