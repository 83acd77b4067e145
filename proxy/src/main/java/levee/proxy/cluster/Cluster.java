package levee.proxy.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import levee.proxy.config.HostPort;
import levee.proxy.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** The nodes, the means to connect to them, and the pings that keep their states. */
public final class Cluster {
  private final Topology topology;
  private final Connector connector;
  private final List<Pinger> pingers = new ArrayList<>();

  /** The security settings are null unless the cluster is secured. */
  public Cluster(
      List<HostPort> nodes,
      UpstreamSettings settings,
      @Nullable SecuritySettings security,
      Transport transport,
      Executor resolver,
      LongSupplier clock)
      throws IOException {
    topology = new Topology(nodes.size(), settings.easeIn(), clock, new Random());
    connector =
        new Connector(
            transport,
            nodes,
            topology,
            settings,
            security == null ? null : security.nodeSecurity());
    Pinger.Listener results =
        nodes.size() == 1
            ? topology::onPing
            : new MembershipWatcher(nodes, connector, transport.loops().next(), settings);
    for (int node = 0; node < nodes.size(); node++) {
      pingers.add(
          new Pinger(connector, results, node, transport.loops().next(), resolver, settings));
    }
  }

  public void start(Topology.Listener listener, Metrics metrics) {
    topology.addListener(listener);
    metrics.gauges(
        "levee_node_state",
        "1 for the state that each node is in.",
        List.of("node", "state"),
        this::sample);
    pingers.forEach(Pinger::start);
  }

  public Connector connector() {
    return connector;
  }

  public Optional<String> loginFault(int node) {
    return pingers.get(node).loginFault();
  }

  private void sample(Metrics.Samples samples) {
    for (int node = 0; node < topology.size(); node++) {
      NodeState actual = topology.state(node);
      for (NodeState state : NodeState.values()) {
        samples.add(actual == state ? 1 : 0, connector.address(node).toString(), state.label());
      }
    }
  }
}
