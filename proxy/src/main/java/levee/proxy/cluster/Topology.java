package levee.proxy.cluster;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The state of every node, by its index in the configuration.
 *
 * <pre>
 *            ping answered                 ping failed
 *   UNKNOWN ---------------> HEALTHY ---------------------> DOWN
 *      ^    network error     |   ^       ping answered      |
 *      +----------------------+   +--------------------------+
 * </pre>
 *
 * <p>A node that answers but is not in the cluster is FOREIGN in place of HEALTHY.
 *
 * <p>Each change starts a new generation. A connection remembers the generation it was opened in,
 * so the many errors that one failure causes count once, and none counts after the node is back.
 */
public final class Topology {
  /** Stands for "no node" wherever an index is expected. */
  public static final int NONE = -1;

  /** Told of each change, in order, while the topology is locked. */
  public interface Listener {
    void onChange(int node, NodeState from, NodeState to);
  }

  private record Status(NodeState state, long generation, long easedInAtNanos) {}

  private final AtomicReferenceArray<Status> statuses;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicInteger turn = new AtomicInteger();
  private final long easeInNanos;
  private final LongSupplier clock;
  private final RandomGenerator random;

  /** The random source must be safe for use by many threads. */
  public Topology(int nodes, Duration easeIn, LongSupplier clock, RandomGenerator random) {
    this.statuses = new AtomicReferenceArray<>(nodes);
    this.easeInNanos = easeIn.toNanos();
    this.clock = clock;
    this.random = random;
    for (int node = 0; node < nodes; node++) {
      statuses.set(node, new Status(NodeState.UNKNOWN, 0, clock.getAsLong()));
    }
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  public int size() {
    return statuses.length();
  }

  public NodeState state(int node) {
    return statuses.get(node).state();
  }

  public boolean isHealthy(int node) {
    return state(node) == NodeState.HEALTHY;
  }

  public long generation(int node) {
    return statuses.get(node).generation();
  }

  /** A connection that was opened in the given generation broke. */
  public synchronized void onNetworkError(int node, long generation) {
    if (isHealthy(node) && generation(node) == generation) {
      change(node, NodeState.UNKNOWN);
    }
  }

  public synchronized void onPing(int node, boolean answered) {
    change(node, answered ? NodeState.HEALTHY : NodeState.DOWN);
  }

  synchronized void onForeign(int node) {
    change(node, NodeState.FOREIGN);
  }

  /**
   * Returns the preferred node if it is healthy, else the next healthy one in turn, else {@link
   * #NONE}. The avoided node is the last resort, and one that is being eased in the last but one.
   */
  public int pick(int preferred, int avoided) {
    if (preferred != NONE && preferred != avoided && isHealthy(preferred)) {
      return preferred;
    }
    int fallback = NONE;
    int first = Math.floorMod(turn.getAndIncrement(), size());
    for (int i = 0; i < size(); i++) {
      int node = (first + i) % size();
      if (!isHealthy(node)) {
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

  /** The part of its usual work that a node is offered: it rises from 0 to 1 after a return. */
  private double share(int node) {
    long left = statuses.get(node).easedInAtNanos() - clock.getAsLong();
    return left <= 0 ? 1 : 1 - (double) left / easeInNanos;
  }

  private void change(int node, NodeState to) {
    Status old = statuses.get(node);
    if (old.state() == to) {
      return;
    }
    long easedInAt =
        old.state() == NodeState.DOWN ? clock.getAsLong() + easeInNanos : old.easedInAtNanos();
    statuses.set(node, new Status(to, old.generation() + 1, easedInAt));
    listeners.forEach(listener -> listener.onChange(node, old.state(), to));
  }
}
