package levee.proxy.cluster;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.NodeStatus.Use;
import org.jspecify.annotations.Nullable;

/**
 * The state of every node, by its number.
 *
 * <pre>
 *            ping answered                 ping failed
 *   UNKNOWN ---------------> HEALTHY ---------------------> DOWN
 *      ^    network error     |   ^       ping answered      |
 *      +----------------------+   +--------------------------+
 * </pre>
 *
 * <p>A node that answers may be STARTING or FOREIGN in place of HEALTHY. A drained one is still
 * pinged, so its health is known when it is put back.
 *
 * <p>Each change starts a new generation. A connection remembers the generation it was opened in,
 * so the many errors that one failure causes count once, and none counts after the node is back.
 */
public final class Topology {
  /** Stands for "no node" wherever an index is expected. */
  public static final int NONE = -1;

  /** Told of each change, in order, while the topology is locked. */
  public interface Listener {
    void onChange(int node, NodeStatus from, NodeStatus to);
  }

  private static final NodeStatus ADDED =
      new NodeStatus(NodeState.UNKNOWN, Use.IN_SERVICE, RiakVersion.TS_1_5);
  private static final NodeStatus REMOVED = ADDED.with(Use.REMOVED);

  private record Entry(NodeStatus status, long generation, long easedInAtNanos) {}

  private final List<Entry> entries = new CopyOnWriteArrayList<>();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicInteger turn = new AtomicInteger();
  private final long easeInNanos;
  private final LongSupplier clock;
  private final RandomGenerator random;
  private volatile List<Integer> listed = List.of();
  private volatile List<RiakVersion> versions = List.of();

  /** The random source must be safe for use by many threads. */
  public Topology(int nodes, Duration easeIn, LongSupplier clock, RandomGenerator random) {

    this.easeInNanos = easeIn.toNanos();
    this.clock = clock;
    this.random = random;
    setListed(IntStream.range(0, nodes).boxed().toList());
  }

  /** The nodes that are in the settings, in their order. */
  public List<Integer> listed() {
    return listed;
  }

  /** A node that was not listed starts as unknown, and one that is left out gets no more work. */
  synchronized void setListed(List<Integer> nodes) {
    while (entries.size() <= Collections.max(nodes)) {
      entries.add(new Entry(REMOVED, 0, clock.getAsLong()));
    }
    List<Integer> before = listed;
    listed = List.copyOf(nodes);
    nodes.stream().filter(node -> !before.contains(node)).forEach(node -> change(node, ADDED));
    before.stream().filter(node -> !nodes.contains(node)).forEach(node -> change(node, REMOVED));
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  public NodeStatus status(int node) {
    return entries.get(node).status();
  }

  public NodeState state(int node) {
    return status(node).state();
  }

  /** Whether the node is to be sent work, which a drained one is not. */
  public boolean isHealthy(int node) {
    return state(node) == NodeState.HEALTHY;
  }

  public RiakVersion version(int node) {
    return status(node).version();
  }

  /**
   * The versions of the healthy nodes, oldest first. In an outage they are those of before it, so
   * the list is empty only until a first node is healthy.
   */
  public List<RiakVersion> versions() {
    return versions;
  }

  /** The newest of {@link #versions}, or 1.5.2 until there is any. */
  public RiakVersion newestVersion() {
    return versions().stream().max(Comparator.naturalOrder()).orElse(RiakVersion.TS_1_5);
  }

  public synchronized void setVersion(int node, RiakVersion version) {
    if (status(node).use() != Use.REMOVED) {
      change(node, status(node).with(version));
    }
  }

  public long generation(int node) {
    return entries.get(node).generation();
  }

  /** A connection that was opened in the given generation broke. */
  public synchronized void onNetworkError(int node, long generation) {
    if (status(node).health() == NodeState.HEALTHY && generation(node) == generation) {
      setHealth(node, NodeState.UNKNOWN);
    }
  }

  public void onPing(int node, boolean answered) {
    setHealth(node, answered ? NodeState.HEALTHY : NodeState.DOWN);
  }

  synchronized void setHealth(int node, NodeState health) {
    if (status(node).use() != Use.REMOVED) {
      change(node, status(node).with(health));
    }
  }

  /** Returns false, and changes nothing, if no other node could take over. */
  public synchronized boolean drain(int node) {
    if (status(node).use() != Use.IN_SERVICE) {
      return true;
    }
    if (listed.stream().noneMatch(other -> other != node && isHealthy(other))) {
      return false;
    }
    change(node, status(node).with(Use.DRAINED));
    return true;
  }

  public synchronized void undrain(int node) {
    if (status(node).use() == Use.DRAINED) {
      change(node, status(node).with(Use.IN_SERVICE));
    }
  }

  /**
   * Returns the preferred node if it is healthy, else the next healthy one in turn, else {@link
   * #NONE}. The avoided node is the last resort, and one that is being eased in the last but one.
   */
  public int pick(int preferred, int avoided) {
    return pick(preferred, avoided, null);
  }

  /** The same, among the nodes of one version unless that is null. */
  public int pick(int preferred, int avoided, @Nullable RiakVersion version) {
    if (preferred != NONE && preferred != avoided && serves(preferred, version)) {
      return preferred;
    }
    int fallback = NONE;
    List<Integer> nodes = listed;
    int first = Math.floorMod(turn.getAndIncrement(), nodes.size());
    for (int i = 0; i < nodes.size(); i++) {
      int node = nodes.get((first + i) % nodes.size());
      if (!serves(node, version)) {
        continue;
      }
      if (node != avoided && random.nextDouble() < share(node)) {
        return node;
      }
      if (fallback == NONE || fallback == avoided) {
        fallback = node;
      }
    }
    return fallback;
  }

  private boolean serves(int node, @Nullable RiakVersion version) {
    NodeStatus status = status(node);
    return status.state() == NodeState.HEALTHY && (version == null || status.version() == version);
  }

  /** The part of its usual work that a node is offered: it rises from 0 to 1 after a return. */
  private double share(int node) {
    long left = entries.get(node).easedInAtNanos() - clock.getAsLong();
    return left <= 0 ? 1 : 1 - (double) left / easeInNanos;
  }

  private void change(int node, NodeStatus to) {
    Entry old = entries.get(node);
    NodeStatus from = old.status();
    if (from.equals(to)) {
      return;
    }
    long easedInAt =
        from.health().isStopped() ? clock.getAsLong() + easeInNanos : old.easedInAtNanos();
    entries.set(node, new Entry(to, old.generation() + 1, easedInAt));
    // One broken connection does not yet show that a version's last node has gone.
    if (to.state() != NodeState.UNKNOWN) {
      findVersions();
    }
    listeners.forEach(listener -> listener.onChange(node, from, to));
  }

  private void findVersions() {
    List<RiakVersion> found =
        listed.stream().filter(this::isHealthy).map(this::version).distinct().sorted().toList();
    versions = found.isEmpty() ? versions : found;
  }
}
