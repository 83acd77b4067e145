package levee.proxy.server;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import levee.proxy.cluster.NodeState;
import levee.proxy.cluster.Topology;
import levee.proxy.metrics.Metrics;
import levee.proxy.upstream.Connector;
import levee.proxy.upstream.Pinger;
import levee.proxy.upstream.Transport;

/** The nodes, the means to connect to them, and the pings that keep their states. */
final class Cluster {
  private final Topology topology;
  private final Connector connector;
  private final List<Pinger> pingers = new ArrayList<>();

  Cluster(ServerSettings settings, Transport transport, Executor resolver, LongSupplier clock)
      throws IOException {
    var security =
        settings.security().isPresent() ? settings.security().get().nodeSecurity() : null;
    int nodes = settings.nodes().size();
    topology = new Topology(nodes, settings.upstream().easeIn(), clock, new Random());
    connector = new Connector(transport, settings.nodes(), topology, settings.upstream(), security);
    for (int node = 0; node < nodes; node++) {
      pingers.add(
          new Pinger(connector, node, transport.loops().next(), resolver, settings.upstream()));
    }
  }

  void start(Topology.Listener listener, Metrics metrics) {
    topology.addListener(listener);
    metrics.gauges(
        "levee_node_state",
        "1 for the state that each node is in.",
        List.of("node", "state"),
        this::sample);
    pingers.forEach(Pinger::start);
  }

  Connector connector() {
    return connector;
  }

  Optional<String> loginFault(int node) {
    return pingers.get(node).loginFault();
  }

  private void sample(Metrics.Samples samples) {
    for (int node = 0; node < topology.size(); node++) {
      NodeState actual = topology.state(node);
      for (NodeState state : NodeState.values()) {
        samples.add(
            actual == state ? 1 : 0,
            connector.address(node).toString(),
            state.name().toLowerCase(Locale.ROOT));
      }
    }
  }
}
