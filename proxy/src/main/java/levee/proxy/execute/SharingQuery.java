package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Policy;

/**
 * One member of a {@link SharedExecution}. It brings an execution of its own, which runs only if it
 * comes to be the first. Any thread may call it; its steps run on its caller's event loop.
 */
final class SharingQuery {
  private final Recipient recipient;
  private final Function<Caller, Execution> prepare;
  private final LongSupplier clock;
  private final Execution execution;
  private final long waitNanos;

  /** Its execution hears of this in place of its own client's leaving. */
  private final CompletableFuture<Boolean> allLeft = new CompletableFuture<>();

  private final CompletableFuture<Execution.Answer> answer = new CompletableFuture<>();

  SharingQuery(Recipient recipient, Function<Caller, Execution> prepare, LongSupplier clock) {
    this.recipient = recipient;
    this.prepare = prepare;
    this.clock = clock;
    this.execution = prepare.apply(recipient.caller().leaving(allLeft));
    this.waitNanos = deadlineNanos() - clock.getAsLong();
  }

  Recipient recipient() {
    return recipient;
  }

  Policy policy() {
    return execution.assessment().policy();
  }

  CompletableFuture<Execution.Answer> answer() {
    return answer;
  }

  /** Whether it had any time to wait when it arrived. */
  boolean mayWait() {
    return waitNanos > 0;
  }

  boolean hasTimeLeft() {
    return clock.getAsLong() - deadlineNanos() < 0;
  }

  private long deadlineNanos() {
    return execution.assessment().caller().deadlineNanos();
  }

  boolean hasLeft() {
    return recipient.caller().hasLeft();
  }

  void follow(SharingQuery first) {
    recipient.caller().progress().follow(first.recipient.caller().progress());
  }

  CompletableFuture<Execution.Answer> runFor(Recipients all) {
    return onLoop(() -> execution.run(all));
  }

  /** Starts over for its own client, with as long to wait as it had when it arrived. */
  CompletableFuture<Execution.Answer> runAlone() {
    follow(this);
    Caller caller = recipient.caller().until(clock.getAsLong() + waitNanos);
    return onLoop(() -> prepare.apply(caller).run(recipient));
  }

  void onAllLeft() {
    execute(() -> allLeft.complete(true));
  }

  /** The request ends as this does. */
  void endWith(CompletableFuture<Execution.Answer> outcome) {
    var unused =
        outcome.handleAsync(
            (done, failure) ->
                failure == null ? answer.complete(done) : answer.completeExceptionally(failure),
            this::execute);
  }

  private <T> CompletableFuture<T> onLoop(Supplier<CompletableFuture<T>> step) {
    return completedFuture(step).thenComposeAsync(Supplier::get, this::execute);
  }

  /** At once if possible, since a query that waits for nothing is sent before its call returns. */
  private void execute(Runnable step) {
    EventLoop loop = recipient.caller().loop();
    if (loop.inEventLoop()) {
      step.run();
    } else {
      loop.execute(step);
    }
  }
}
