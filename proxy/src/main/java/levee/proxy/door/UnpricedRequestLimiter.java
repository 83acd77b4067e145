package levee.proxy.door;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/** Lets a number of scans of one kind run at once. The rest wait in turn, for a bounded time. */
final class UnpricedRequestLimiter {
  private final UnpricedKind kind;
  private final Supplier<RelaySettings> settings;
  private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
  private int running;

  UnpricedRequestLimiter(UnpricedKind kind, Supplier<RelaySettings> settings) {
    this.kind = kind;
    this.settings = settings;
  }

  CompletableFuture<?> run(Client client, Supplier<CompletableFuture<?>> request) {
    CompletableFuture<Boolean> turn =
        settings.get().queries().access(null, client.address()).observing()
            ? enterAnyway(client)
            : enter();
    var unused = client.leaving().thenRun(() -> turn.complete(false));
    return turn.thenComposeAsync(
        entered -> {
          if (!entered) {
            throw client.hasLeft() ? new CancellationException() : new RefusedException(refusal());
          }
          return completedFuture(client.isOpen())
              .thenCompose(open -> open ? request.get() : failedFuture(new CancellationException()))
              .whenComplete((done, failure) -> leave());
        },
        client.connections().loop());
  }

  /** Completes with whether the scan may run. Completing it with false gives up its place. */
  private synchronized CompletableFuture<Boolean> enter() {
    int cap = cap();
    if (running < cap) {
      running++;
      return CompletableFuture.completedFuture(true);
    }
    if (cap == 0) {
      return CompletableFuture.completedFuture(false);
    }
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    waiting.removeIf(CompletableFuture::isDone);
    waiting.add(turn);
    return turn.completeOnTimeout(
        false, settings.get().queries().maxWait().toNanos(), TimeUnit.NANOSECONDS);
  }

  private synchronized CompletableFuture<Boolean> enterAnyway(Client client) {
    if (running++ >= cap()) {
      client.noteWouldRefuse(refusal());
    }
    return completedFuture(true);
  }

  /** Hands the place to the first scan that still waits. */
  private void leave() {
    for (var next = nextOrVacate(); next != null; next = nextOrVacate()) {
      if (next.complete(true)) {
        return;
      }
    }
  }

  private int cap() {
    return settings.get().scans().of(kind);
  }

  private Refusal refusal() {
    int cap = cap();
    return cap == 0
        ? Refusal.of(
            RefusalReason.SCAN_DENIED,
            "this kind of request is denied here (scans.%s)".formatted(kind.key()))
        : Refusal.of(
            RefusalReason.SCAN_BUSY,
            "the cap of %d such requests at once is reached (scans.%s). Retry in 5 s."
                .formatted(cap, kind.key()));
  }

  private synchronized @Nullable CompletableFuture<Boolean> nextOrVacate() {
    CompletableFuture<Boolean> next = running > cap() ? null : waiting.poll();
    if (next == null) {
      running--;
    }
    return next;
  }
}
