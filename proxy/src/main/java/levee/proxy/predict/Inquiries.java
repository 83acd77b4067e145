package levee.proxy.predict;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import levee.model.density.Series;
import levee.proxy.upstream.Failures;

/**
 * Runs inquiries on the counting thread. A series has one query under way at a time, and each
 * result goes to all who wait on that series, so nothing is counted twice.
 */
final class Inquiries {
  private static final int MAX_INQUIRIES = 4096;
  private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final ScheduledExecutorService thread;
  private final Gate gate;
  private final Map<Lane, List<Inquiry>> byLane = new HashMap<>();
  private final AtomicInteger size = new AtomicInteger();

  /** Surveys have a lane of their own, so that no client waits for their pauses. */
  private record Lane(Series series, boolean survey) {}

  Inquiries(ScheduledExecutorService thread, Gate gate) {
    this.thread = thread;
    this.gate = gate;
  }

  int size() {
    return size.get();
  }

  /** From any thread. With too many under way, or after shutdown, it is answered uncounted. */
  void submit(Inquiry inquiry) {
    try {
      if (size.incrementAndGet() > MAX_INQUIRIES) {
        throw new RejectedExecutionException();
      }
      thread.execute(() -> add(inquiry));
    } catch (RejectedExecutionException e) {
      size.decrementAndGet();
      inquiry.onDeadline();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling a timer cannot fail.
  private void add(Inquiry inquiry) {
    long waitNanos = inquiry.question.asker().deadlineNanos() - gate.nanos();
    Future<?> timer = thread.schedule(inquiry::onDeadline, waitNanos, TimeUnit.NANOSECONDS);
    Future<?> half = thread.schedule(inquiry::onHalfTime, waitNanos / 2, TimeUnit.NANOSECONDS);
    inquiry.answer.whenComplete(
        (prediction, failure) -> {
          timer.cancel(false);
          half.cancel(false);
        });
    Lane lane = new Lane(inquiry.subject.series(), inquiry.isSurvey());
    List<Inquiry> waiting = byLane.get(lane);
    if (waiting == null) {
      waiting = new ArrayList<>(List.of(inquiry));
      byLane.put(lane, waiting);
      advance(lane, waiting);
    } else {
      waiting.forEach(inquiry::join);
      waiting.add(inquiry);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with either outcome.
  private void advance(Lane lane, List<Inquiry> waiting) {
    while (sweep(waiting)) {
      Inquiry next = Collections.min(waiting, Inquiry.URGENCY);
      try {
        long startNanos = gate.nanos();
        CompletableFuture<?> step = next.step();
        if (step != null) {
          step.whenCompleteAsync(
              (result, failure) -> {
                // A survey rests for as long as it has worked.
                long pauseNanos = lane.survey() ? gate.nanos() - startNanos : 0;
                if (failure != null) {
                  next.onFailure(Failures.unwrap(failure));
                  pauseNanos += PAUSE_AFTER_FAILURE_NANOS;
                }
                thread.schedule(() -> advance(lane, waiting), pauseNanos, TimeUnit.NANOSECONDS);
              },
              thread);
          return;
        }
      } catch (RuntimeException e) {
        next.abandon(e);
      }
    }
    byLane.remove(lane);
  }

  /** Drops those that are over, and the lingering twins of others. Says whether any is left. */
  private boolean sweep(List<Inquiry> waiting) {
    int before = waiting.size();
    waiting.removeIf(Inquiry::settle);
    for (int i = waiting.size() - 1; i > 0; i--) {
      Inquiry later = waiting.get(i);
      // The latest twin is kept, as it lingers longest.
      if (later.answer.isDone()) {
        List<Inquiry> earlier = waiting.subList(0, i);
        earlier.removeIf(twin -> twin.answer.isDone() && twin.isCoveredBy(later));
        i = earlier.size();
      }
    }
    size.addAndGet(waiting.size() - before);
    return !waiting.isEmpty();
  }
}
