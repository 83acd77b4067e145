package levee.proxy.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The idle connections that have carried statements for one login, on one event loop. Each keeps
 * memory on its node until it is closed, so clients share them: there are as many as statements
 * have run at once, however many clients there are.
 */
final class StatementPool {
  private static final int MAX_IDLE = 256;
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(1);

  private final StatementPools all;
  private final StatementPools.Key key;

  /** The latest is last and is taken first, so that those not needed come to rest. */
  private final List<NodeConnection> idle = new ArrayList<>();

  /** How many of the first have been idle since the last sweep. */
  private int resting;

  private int members;
  private boolean sweeping;

  StatementPool(StatementPools all, StatementPools.Key key) {
    this.all = all;
    this.key = key;
  }

  StatementPool join() {
    members++;
    return this;
  }

  /** Neither a login nor its connections outlast its last client. */
  void leave() {
    if (--members == 0) {
      all.forget(key);
      while (!idle.isEmpty()) {
        remove(0).close();
      }
    }
  }

  @Nullable NodeConnection take(int node) {
    for (int i = idle.size() - 1; i >= 0; i--) {
      if (idle.get(i).node() == node && idle.get(i).isIdle()) {
        return remove(i);
      }
    }
    return null;
  }

  /** Takes over a connection whose request has ended. A bloated one is kept to save a login. */
  void put(NodeConnection connection) {
    boolean worthKeeping =
        !connection.isBloated()
            || (all.isSecured() && all.keptBytes(connection.node()) <= all.allowanceBytes());
    if (!connection.isIdle() || !worthKeeping) {
      connection.close();
      return;
    }
    if (idle.size() == MAX_IDLE) {
      remove(0).close();
    }
    idle.add(connection);
    scheduleSweep();
  }

  private NodeConnection remove(int index) {
    if (index < resting) {
      resting--;
    }
    return idle.remove(index);
  }

  private void scheduleSweep() {
    if (!sweeping && !idle.isEmpty()) {
      sweeping = true;
      var unused = key.loop().schedule(this::sweep, SWEEP_PERIOD.toNanos(), NANOSECONDS);
    }
  }

  /** Connections at rest get only half of the allowance, which leaves the busy ones room. */
  private void sweep() {
    sweeping = false;
    for (int i = 0; i < resting; ) {
      NodeConnection connection = idle.get(i);
      if (!connection.isIdle() || all.keptBytes(connection.node()) > all.allowanceBytes() / 2) {
        remove(i).close();
      } else {
        i++;
      }
    }
    resting = idle.size();
    scheduleSweep();
  }
}
