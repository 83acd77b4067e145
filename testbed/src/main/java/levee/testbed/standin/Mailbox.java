package levee.testbed.standin;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import levee.protocol.result.Result;
import levee.protocol.wire.RiakError;
import levee.testbed.standin.store.Rejection;

/**
 * Where a connection waits for a query worker. As in Riak, an answer does not say which query it
 * belongs to: one that comes after its timeout answers the next query, or is dropped if none waits.
 */
final class Mailbox {
  private volatile CompletableFuture<Result> waiting = new CompletableFuture<>();

  Result submitAndAwait(Runnable submit, Duration timeout) throws InterruptedException {
    var answer = new CompletableFuture<Result>();
    waiting = answer;
    try {
      submit.run();
      return answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new Rejection(RiakError.TIMEOUT, "no response from backend");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      // An idle connection must not pin its last result in this JVM's heap.
      waiting = new CompletableFuture<>();
    }
  }

  void deliver(Result result) {
    CompletableFuture<Result> answer = waiting;
    answer.complete(result);
  }

  void fail(RuntimeException failure) {
    waiting.completeExceptionally(failure);
  }
}
