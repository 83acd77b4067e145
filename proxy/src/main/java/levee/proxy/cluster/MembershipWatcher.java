package levee.proxy.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import levee.proxy.cluster.Membership.Verdict;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between the pings and the topology: a node that comes up is healthy only once it is found
 * to be in the cluster. Each round asks all nodes that are up, so that their views are of one
 * moment. Everything runs on one event loop.
 */
final class MembershipWatcher implements Pinger.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(MembershipWatcher.class);

  /** How long the first round waits for the other nodes, once one has answered a ping. */
  private static final Duration FIRST_ROUND_WAIT = Duration.ofSeconds(1);

  /** While all are members, rounds only follow changes of the ring. */
  private static final Duration SETTLED_INTERVAL = Duration.ofMinutes(1);

  private final Connector connector;
  private final Topology topology;
  private final EventLoop loop;
  private final UpstreamSettings settings;
  private final ServiceAccount account;
  private final Membership membership;
  private final Set<Integer> pinged = new HashSet<>();
  private final Set<Integer> up = new HashSet<>();

  /** The nodes of the round under way that have stayed up. Null between rounds. */
  private @Nullable Set<Integer> asked;

  private @Nullable Future<?> next;
  private List<Integer> listed;
  private boolean begun;

  MembershipWatcher(
      List<HostPort> nodes, Connector connector, EventLoop loop, UpstreamSettings settings) {
    this.connector = connector;
    this.topology = connector.topology();
    this.listed = topology.listed();
    this.loop = loop;
    this.settings = settings;
    this.account = new ServiceAccount(connector, loop);
    this.membership = new Membership(nodes);
  }

  @Override
  public void onPing(int node, NodeState found) {
    if (!loop.isShuttingDown()) {
      loop.execute(() -> note(node, found));
    }
  }

  /** Call it before the pings of an added node begin. */
  void setNodes(NodeNumbers nodes) {
    loop.execute(
        () -> {
          listed = nodes.listed();
          membership.setNodes(nodes);
          up.retainAll(listed);
          if (asked != null) {
            asked.retainAll(listed);
          }
        });
  }

  private void note(int node, NodeState found) {
    if (!listed.contains(node)) {
      return;
    }
    pinged.add(node);
    boolean answered = found == NodeState.HEALTHY;
    boolean cameUp = answered && up.add(node);
    if (!answered) {
      up.remove(node);
      if (asked != null) {
        asked.remove(node);
      }
      membership.onDown(node);
      topology.setHealth(node, found);
    } else if (isAdmitted(node)) {
      topology.onPing(node, true);
    }
    if (begun ? cameUp : pinged.containsAll(listed) && !up.isEmpty()) {
      askAll();
    } else if (cameUp && next == null) {
      schedule(FIRST_ROUND_WAIT);
    }
  }

  private boolean isAdmitted(int node) {
    Verdict verdict = membership.verdict(node);
    return verdict == Verdict.MEMBER || verdict == Verdict.ASSUMED;
  }

  private void schedule(Duration delay) {
    if (!loop.isShuttingDown()) {
      next = loop.schedule(this::askAll, delay.toNanos(), NANOSECONDS);
    }
  }

  private void askAll() {
    if (asked != null) {
      return;
    }
    if (next != null) {
      next.cancel(false);
    }
    begun = true;
    Set<Integer> nodes = new HashSet<>(up);
    asked = nodes;
    NavigableMap<Integer, RingView> views = new TreeMap<>();
    // A node that has always been the only one has nothing to be compared with.
    if (listed.size() == 1 && !membership.hasCluster()) {
      onAnswers(nodes, views);
      return;
    }
    CompletableFuture<?>[] answers =
        List.copyOf(nodes).stream()
            .map(
                node ->
                    RingView.ask(account, node)
                        .orTimeout(settings.pingTimeout().toNanos(), NANOSECONDS)
                        .thenAcceptAsync(view -> views.put(node, view), loop))
            .toArray(CompletableFuture<?>[]::new);
    var unused =
        CompletableFuture.allOf(answers)
            .whenCompleteAsync((all, failure) -> onAnswers(nodes, views), loop);
  }

  private void onAnswers(Set<Integer> nodes, NavigableMap<Integer, RingView> views) {
    asked = null;
    views.keySet().retainAll(nodes);
    membership.onViews(nodes, views);
    // Scheduled first, so that a listener which throws does not end the rounds.
    if (!nodes.containsAll(up)) {
      schedule(Duration.ZERO);
    } else {
      boolean settled = up.stream().allMatch(node -> membership.verdict(node) == Verdict.MEMBER);
      schedule(settled ? SETTLED_INTERVAL : settings.pingInterval());
    }
    nodes.forEach(this::publish);
  }

  private void publish(int node) {
    if (membership.verdict(node) != Verdict.FOREIGN) {
      topology.onPing(node, isAdmitted(node));
    } else if (topology.status(node).health() != NodeState.FOREIGN) {
      LOG.error("node {} gets no traffic: {}", connector.address(node), membership.fault(node));
      topology.setHealth(node, NodeState.FOREIGN);
    }
  }
}
