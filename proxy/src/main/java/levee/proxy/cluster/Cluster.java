package levee.proxy.cluster;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.protocol.schema.TableSchema;
import levee.protocol.wire.NodeVersion;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import levee.proxy.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** The nodes, the means to connect to them, and the pings that keep their states. */
public final class Cluster {
  private final Topology topology;
  private final Connector connector;
  private final MembershipWatcher membership;
  private final UpstreamSettings settings;
  private final Transport transport;
  private final Executor resolver;
  private final Map<Integer, Pinger> pingers = new ConcurrentHashMap<>();
  private Supplier<Optional<TableSchema>> anyTable = Optional::empty;

  /** The security is null unless the cluster is secured. */
  public Cluster(
      List<HostPort> nodes,
      UpstreamSettings settings,
      @Nullable NodeSecurity security,
      Transport transport,
      Executor resolver,
      LongSupplier clock) {
    this.settings = settings;
    this.transport = transport;
    this.resolver = resolver;
    topology = new Topology(nodes.size(), settings.easeIn(), clock, new Random());
    connector = new Connector(transport, nodes, topology, settings, security);
    membership = new MembershipWatcher(nodes, connector, transport.loops().next(), settings);
  }

  public void start(Topology.Listener listener, Catalog catalog, Metrics metrics) {
    anyTable = catalog::anyWithQuantum;
    topology.addListener(listener);
    topology.addListener(
        (node, from, to) -> {
          if (to.health() == NodeState.UNKNOWN) {
            Optional.ofNullable(pingers.get(node)).ifPresent(Pinger::hurry);
          }
        });
    metrics.gauges(
        "levee_node_state",
        "1 for the state that each node is in.",
        List.of("node", "state"),
        this::sample);
    topology.listed().forEach(this::ping);
  }

  /** Starts to ping the nodes that are new, and lets go of those that are no longer listed. */
  public void setNodes(NodeNumbers nodes) {
    List<Integer> before = topology.listed();
    connector.addNew(nodes.addresses());
    membership.setNodes(nodes);
    topology.setListed(nodes.listed());
    nodes.listed().stream().filter(node -> !before.contains(node)).forEach(this::ping);
    before.stream().filter(node -> !nodes.listed().contains(node)).forEach(this::letGo);
  }

  private void ping(int node) {
    var startup = new StartupCheck(anyTable);
    var pinger =
        new Pinger(
            connector, membership, startup, node, transport.loops().next(), resolver, settings);
    pingers.put(node, pinger);
    pinger.start();
  }

  private void letGo(int node) {
    Objects.requireNonNull(pingers.remove(node)).stop();
    connector.disconnect(node);
  }

  public Connector connector() {
    return connector;
  }

  public Optional<String> loginFault(int node) {
    return Optional.ofNullable(pingers.get(node)).flatMap(Pinger::loginFault);
  }

  /** What the node last said of its version. It is empty until the node has been reached. */
  public Optional<NodeVersion> version(int node) {
    return Optional.ofNullable(pingers.get(node)).flatMap(Pinger::version);
  }

  private void sample(Metrics.Samples samples) {
    for (int node : topology.listed()) {
      NodeState actual = topology.state(node);
      for (NodeState state : NodeState.values()) {
        samples.add(actual == state ? 1 : 0, connector.address(node).toString(), state.label());
      }
    }
  }
}
