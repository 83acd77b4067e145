package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Coverage;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.Topology;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;

/** Where coverage sends clients, and where Levee sends the queries that they then bring. */
public final class CoverRoutes {
  private static final int MAX_NAMES = 1000;

  private final Connector connector;
  private final Optional<HostPort> advertised;

  /** From plans, which nodes write, and never from contexts, which clients can forge. */
  private final Map<String, Integer> nodesByName = new ConcurrentHashMap<>();

  public CoverRoutes(Connector connector, Optional<HostPort> advertised) {
    this.connector = connector;
    this.advertised = advertised;
  }

  /**
   * The same plan with Levee's address in place of the nodes', which would lead round the guard.
   */
  ByteBuf redirect(ByteBuf plan, InetSocketAddress reached) {
    learn(Coverage.nodes(plan));
    HostPort address = advertised.orElseGet(() -> HostPort.of(reached));
    return Coverage.redirect(plan.alloc(), plan, address.host(), address.port());
  }

  private void learn(Map<String, InetSocketAddress> addressesByName) {
    addressesByName.forEach(
        (name, address) -> {
          int node =
              only(
                  index ->
                      connector.address(index).port() == address.getPort()
                          && connector.hasHost(index, address.getHostString()));
          if (node != Topology.NONE && nodesByName.size() < MAX_NAMES) {
            nodesByName.put(name, node);
          }
        });
  }

  /**
   * The healthy node that a context names, or {@link Topology#NONE}. A name that no plan has shown,
   * as when another Levee relayed the plan, is matched by its host: {@code riak@10.0.0.5}.
   */
  int nodeFor(@Nullable Cover cover) {
    String name = cover == null ? null : cover.node();
    if (name == null) {
      return Topology.NONE;
    }
    Integer learned = nodesByName.get(name);
    String host = name.substring(name.indexOf('@') + 1);
    int node = learned != null ? learned : only(index -> connector.hasHost(index, host));
    return node != Topology.NONE && connector.topology().isHealthy(node) ? node : Topology.NONE;
  }

  private int only(IntPredicate matches) {
    List<Integer> found = connector.topology().listed().stream().filter(matches::test).toList();
    return found.size() == 1 ? found.get(0) : Topology.NONE;
  }
}
