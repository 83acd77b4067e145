package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Repeats an asynchronous step on an event loop. */
final class Turns {
  /** What a turn gives in place of a pause when no other is to follow. */
  static final long DONE = -1;

  private Turns() {}

  /**
   * Each turn completes with the pause before the next, in nanoseconds. The first starts at once.
   */
  static CompletableFuture<Void> repeat(EventLoop loop, Supplier<CompletableFuture<Long>> turn) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    take(loop, turn, done);
    return done;
  }

  /** Each turn starts a chain of its own, so that a long run holds only the present one. */
  private static void take(
      EventLoop loop, Supplier<CompletableFuture<Long>> turn, CompletableFuture<Void> done) {
    var unused =
        completedFuture(turn)
            .thenCompose(Supplier::get)
            .thenAccept(
                pauseNanos -> {
                  if (pauseNanos == DONE) {
                    done.complete(null);
                  } else {
                    var unusedToo =
                        loop.schedule(() -> take(loop, turn, done), pauseNanos, NANOSECONDS);
                  }
                })
            .whenComplete(
                (next, failure) -> {
                  if (failure != null) {
                    done.completeExceptionally(failure);
                  }
                });
  }
}
