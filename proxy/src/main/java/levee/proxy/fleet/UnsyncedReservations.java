package levee.proxy.fleet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.model.cost.Price;
import levee.model.ledger.Reservation;
import levee.model.ledger.SharedLedger;

/**
 * This instance's large reservations, and the settlements that Redis has not yet acknowledged.
 * Admission calls in under its own lock, so nothing is called out of this one.
 */
final class UnsyncedReservations implements SharedLedger {
  /** In a long outage the oldest are dropped: by then a sample has seen them. */
  private static final int MOST_UNSENT = 256;

  /**
   * What one exchange carries.
   *
   * @param waiters to be completed once admission has been told of the reply
   */
  record Page(
      boolean recording,
      Map<String, LedgerEntry.Query> held,
      Map<String, LedgerEntry.Query> settled,
      List<CompletableFuture<?>> waiters) {}

  private final NodeNames nodes;
  private final Supplier<String> newToken;
  private final Map<Reservation, String> tokens = new HashMap<>();
  private final Map<String, LedgerEntry.Query> settled = new LinkedHashMap<>();
  private final List<CompletableFuture<?>> waiters = new ArrayList<>();
  private boolean recording;
  private boolean news;

  UnsyncedReservations(NodeNames nodes, Supplier<String> newToken) {
    this.nodes = nodes;
    this.newToken = newToken;
  }

  @Override
  public synchronized CompletableFuture<?> reserve(Reservation reservation) {
    tokens.put(reservation, newToken.get());
    announce();
    if (!recording) {
      return CompletableFuture.completedFuture(null);
    }
    var recorded = new CompletableFuture<>();
    waiters.add(recorded);
    return recorded;
  }

  @Override
  public synchronized void settle(Reservation reservation, Price used) {
    settled.put(tokens.remove(reservation), entry(reservation, used));
    if (settled.size() > MOST_UNSENT) {
      settled.remove(settled.keySet().iterator().next());
    }
    announce();
  }

  private LedgerEntry.Query entry(Reservation reservation, Price price) {
    return new LedgerEntry.Query(
        nodes.name(reservation.node()), price, reservation.footprint().quanta());
  }

  private void announce() {
    news = true;
    notifyAll();
  }

  /** Returns whether there is something new to send, at once if so. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops, and waking early does no harm.
  synchronized boolean awaitNews(long nanos) throws InterruptedException {
    if (!news) {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
    }
    return news;
  }

  synchronized Page page() {
    news = false;
    Map<String, LedgerEntry.Query> held = new HashMap<>();
    tokens.forEach(
        (reservation, token) -> held.put(token, entry(reservation, reservation.price())));
    return new Page(recording, held, Map.copyOf(settled), List.copyOf(waiters));
  }

  /** Redis has the page, and admission its reply. From now on reservations wait for Redis. */
  void onRecorded(Page page) {
    synchronized (this) {
      settled.keySet().removeAll(page.settled().keySet());
      waiters.subList(0, page.waiters().size()).clear();
      news |= !recording;
      recording = true;
    }
    page.waiters().forEach(waiter -> waiter.complete(null));
  }

  /** Admission keeps to its share. From now on no reservation waits for Redis. */
  void onLost() {
    List<CompletableFuture<?>> released;
    synchronized (this) {
      recording = false;
      released = List.copyOf(waiters);
      waiters.clear();
    }
    released.forEach(waiter -> waiter.complete(null));
  }
}
