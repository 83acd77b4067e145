package levee.proxy.door.pb;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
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

  /**
   * Completes with whether the scan may run; if so, {@link #leave} must follow. Completing it with
   * false gives up the place in the queue.
   */
  synchronized CompletableFuture<Boolean> enter() {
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
        false, settings.get().guard().maxWait().toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Enters whatever the cap, as in observe mode, and returns whether there was room. */
  synchronized boolean forceEntry() {
    return running++ < cap();
  }

  /** Hands the place to the first scan that still waits. */
  void leave() {
    for (var next = nextOrVacate(); next != null; next = nextOrVacate()) {
      if (next.complete(true)) {
        return;
      }
    }
  }

  private int cap() {
    return settings.get().scans().of(kind);
  }

  Refusal refusal() {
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
