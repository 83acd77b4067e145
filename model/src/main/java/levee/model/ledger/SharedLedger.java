package levee.model.ledger;

import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;

/**
 * Where an {@link Admission} makes its large reservations known to the other instances of a fleet.
 * Both methods are called under the admission's lock, so they only take a note.
 */
public interface SharedLedger {
  /**
   * The future completes once {@link Admission#onPeers} has been told of every reservation that was
   * recorded before this one, or that the instance is on its own. It never fails.
   */
  CompletableFuture<?> reserve(Reservation reservation);

  /** The node has stopped working on the query, which turned out to cost {@code used}. */
  void settle(Reservation reservation, Price used);
}
