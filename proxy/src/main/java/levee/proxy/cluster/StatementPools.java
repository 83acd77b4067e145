package levee.proxy.cluster;

import com.google.protobuf.ByteString;
import io.netty.channel.EventLoop;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Every {@link StatementPool} of a cluster, and the memory that their connections keep on each
 * node. Thread-safe.
 */
public final class StatementPools {
  private static final long MAX_ALLOWANCE_BYTES = 64_000_000;

  /** The login is the client's whole frame, so its password must match too. */
  record Key(EventLoop loop, ByteString login) {
    @Override
    public String toString() {
      return "a pool's key";
    }
  }

  private final ConcurrentMap<Key, StatementPool> pools = new ConcurrentHashMap<>();
  private final ConcurrentMap<Integer, Long> keptBytes = new ConcurrentHashMap<>();
  private final boolean secured;
  private volatile long allowanceBytes = MAX_ALLOWANCE_BYTES;

  StatementPools(boolean secured) {

    this.secured = secured;
  }

  /** What the connections that have carried statements are taken to keep on a node. */
  public long keptBytes(int node) {
    return keptBytes.getOrDefault(node, 0L);
  }

  /** Sets how much of that a node can spare, for the sake of opening fewer connections. */
  public void allow(long bytes) {
    allowanceBytes = Math.min(bytes, MAX_ALLOWANCE_BYTES);
  }

  long allowanceBytes() {
    return allowanceBytes;
  }

  /** Whether a new connection costs the node a TLS handshake and a password hash. */
  boolean isSecured() {
    return secured;
  }

  void addKept(int node, long bytes) {
    keptBytes.merge(node, bytes, Long::sum);
  }

  /** Call it on that loop, and {@link StatementPool#leave} the pool when done with it. */
  StatementPool join(EventLoop loop, ByteString login) {
    return pools.computeIfAbsent(new Key(loop, login), key -> new StatementPool(this, key)).join();
  }

  void forget(Key key) {
    pools.remove(key);
  }
}
