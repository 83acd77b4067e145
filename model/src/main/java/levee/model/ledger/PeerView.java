package levee.model.ledger;

import java.util.List;
import levee.model.cost.Price;

/**
 * What the other instances of a fleet are doing, as the shared ledger showed it at one moment.
 *
 * @param running all their large queries that hold a lease
 * @param settled those that have ended since the last view, oldest first, at what they used
 * @param demand theirs, summed
 */
public record PeerView(Share share, List<Query> running, List<Query> settled, Demand demand) {
  /**
   * How the headroom is divided.
   *
   * @param instances the size of the fleet, this instance included
   * @param alone whether others may hold reservations that this instance has not been told of
   */
  public record Share(int instances, boolean alone) {
    static final Share WHOLE = new Share(1, false);

    public Share {
      if (instances < 1) {
        throw new IllegalArgumentException("a fleet has at least one instance");
      }
    }
  }

  /**
   * A large query of another instance.
   *
   * @param node by this instance's numbering, or {@link #UNLISTED}
   * @param ageNanos how long ago it was settled; 0 while it runs
   */
  public record Query(String token, int node, Price price, long quanta, long ageNanos) {
    /** An address that this instance does not list, and that may be any node's other name. */
    public static final int UNLISTED = -1;
  }

  /**
   * What instances tell each other besides their reservations.
   *
   * @param waiting whether a client's large query is in the queue
   * @param smallLingeringBytes for each node, what finished small queries are charged
   */
  public record Demand(boolean waiting, List<Long> smallLingeringBytes) {}
}
