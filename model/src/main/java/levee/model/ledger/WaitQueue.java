package levee.model.ledger;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one lane's claims are served: by priority, then large queries that are under
 * way, then in rounds that each hold one claim of every client, so a client with a hundred
 * connections gets no more turns than one with one.
 */
final class WaitQueue {
  private static final Comparator<Waiter> ORDER =
      Comparator.comparing((Waiter w) -> w.claim().priority(), Comparator.reverseOrder())
          .thenComparing(w -> !w.claim().turn().isUnderWay())
          .thenComparingLong(Waiter::round)
          .thenComparingLong(Waiter::arrival);

  private static final class Turns {
    int waiting;
    long lastRound;
  }

  private final TreeSet<Waiter> waiters = new TreeSet<>(ORDER);
  private final Map<Object, Turns> clients = new HashMap<>();
  private long round;
  private long arrivals;
  private final Set<Waiter> holdingBack = new HashSet<>();

  Waiter add(Claim claim) {
    Turns turns = clients.computeIfAbsent(claim.client(), client -> new Turns());
    turns.waiting++;
    turns.lastRound = Math.max(turns.lastRound, round) + 1;
    Waiter waiter = new Waiter(claim, turns.lastRound, arrivals++, new CompletableFuture<>());
    waiters.add(waiter);
    if (claim.turn() == Claim.Turn.QUIET) {
      holdBackLarge(waiter);
    }
    return waiter;
  }

  /** Removes a waiter whose turn has come, which moves the queue on to its round. */
  void serve(Waiter waiter) {
    round = Math.max(round, waiter.round());
    remove(waiter);
  }

  /** Returns false if it had already left. */
  boolean remove(Waiter waiter) {
    if (!waiters.remove(waiter)) {
      return false;
    }
    holdingBack.remove(waiter);
    clients.computeIfPresent(
        waiter.claim().client(),
        (client, turns) -> {
          // A claim that leaves unserved gives its turn back, or refusals would push a busy client
          // ever further behind the others.
          if (waiter.round() > round) {
            turns.lastRound--;
          }
          return --turns.waiting == 0 ? null : turns;
        });
    return true;
  }

  @Nullable Waiter first() {
    return waiters.isEmpty() ? null : waiters.first();
  }

  @Nullable Waiter after(Waiter waiter) {
    return waiters.higher(waiter);
  }

  Waiter last() {
    return waiters.last();
  }

  List<Waiter> inOrder() {
    return new ArrayList<>(waiters);
  }

  /** Until it leaves the queue; but a background claim yields to those that it would hold back. */
  void holdBackLarge(Waiter waiter) {
    if (waiter.claim().priority() != Priority.BACKGROUND) {
      holdingBack.add(waiter);
    }
  }

  boolean holdsBackLarge() {
    return !holdingBack.isEmpty();
  }

  int size() {
    return waiters.size();
  }
}
