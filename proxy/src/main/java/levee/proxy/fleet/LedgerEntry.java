package levee.proxy.fleet;

import java.util.Map;
import levee.model.cost.Price;

/**
 * What Redis holds under a name, as JSON. Instances of different versions read each other's, so a
 * field may be added but never renamed. Nodes are named by address.
 */
sealed interface LedgerEntry {
  /**
   * An instance.
   *
   * @param recording whether it has registered all it holds, and asks Redis before it takes more
   */
  record Member(
      long leaseMicros, boolean recording, boolean waiting, Map<String, Long> smallLingeringBytes)
      implements LedgerEntry {}

  /** A large query: at its reserved price while it runs, and at what it used once settled. */
  record Query(String node, Price price, long quanta) implements LedgerEntry {}
}
