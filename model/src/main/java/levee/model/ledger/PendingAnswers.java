package levee.model.ledger;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Answers decided under the admission's lock, to be delivered outside it. One thread delivers at a
 * time, so a callback that releases its reservation at once does not recurse down the whole queue.
 */
final class PendingAnswers {
  private record Letter(CompletableFuture<Grant> to, Grant grant) {}

  private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean delivering = new AtomicBoolean();

  void post(Waiter waiter, Grant grant) {
    letters.add(new Letter(waiter.answer(), grant));
  }

  void deliver() {
    while (!letters.isEmpty() && delivering.compareAndSet(false, true)) {
      try {
        for (Letter letter = letters.poll(); letter != null; letter = letters.poll()) {
          boolean received = letter.to().complete(letter.grant());
          if (!received && letter.grant() instanceof Grant.Granted granted) {
            granted.reservation().release(Ending.UNSENT);
          }
        }
      } finally {
        delivering.set(false);
      }
    }
  }
}
