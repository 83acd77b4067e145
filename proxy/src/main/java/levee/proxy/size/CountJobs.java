package levee.proxy.size;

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
import levee.proxy.cluster.Failures;

/**
 * Runs jobs on the counting thread. A series has one query under way at a time, and each result
 * goes to all who wait on that series, so nothing is counted twice.
 */
final class CountJobs {
  private static final int MAX_JOBS = 4096;
  private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final ScheduledExecutorService thread;
  private final CountSender sender;
  private final Map<Lane, List<CountJob>> byLane = new HashMap<>();
  private final AtomicInteger size = new AtomicInteger();

  /** Surveys have a lane of their own, so that no client waits for their pauses. */
  private record Lane(Series series, boolean survey) {}

  CountJobs(ScheduledExecutorService thread, CountSender sender) {
    this.thread = thread;
    this.sender = sender;
  }

  int size() {
    return size.get();
  }

  /** From any thread. With too many under way, or after shutdown, it is answered uncounted. */
  void submit(CountJob job) {
    try {
      if (size.incrementAndGet() > MAX_JOBS) {
        throw new RejectedExecutionException();
      }
      thread.execute(() -> add(job));
    } catch (RejectedExecutionException e) {
      size.decrementAndGet();
      job.onDeadline();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling a timer cannot fail.
  private void add(CountJob job) {
    long waitNanos = job.question.request().deadlineNanos() - sender.nanos();
    Future<?> timer = thread.schedule(job::onDeadline, waitNanos, TimeUnit.NANOSECONDS);
    Future<?> half = thread.schedule(job::onHalfTime, waitNanos / 2, TimeUnit.NANOSECONDS);
    job.answer.whenComplete(
        (prediction, failure) -> {
          timer.cancel(false);
          half.cancel(false);
        });
    Lane lane = new Lane(job.subject.series(), job.isSurvey());
    List<CountJob> waiting = byLane.get(lane);
    if (waiting == null) {
      waiting = new ArrayList<>(List.of(job));
      byLane.put(lane, waiting);
      advance(lane, waiting);
    } else {
      waiting.forEach(job::join);
      waiting.add(job);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with either outcome.
  private void advance(Lane lane, List<CountJob> waiting) {
    while (sweep(waiting)) {
      CountJob next = Collections.min(waiting, CountJob.URGENCY);
      try {
        long startNanos = sender.nanos();
        CompletableFuture<?> step = next.step();
        if (step != null) {
          step.whenCompleteAsync(
              (result, failure) -> {
                // A survey rests for as long as it has worked.
                long pauseNanos = lane.survey() ? sender.nanos() - startNanos : 0;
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
  private boolean sweep(List<CountJob> waiting) {
    int before = waiting.size();
    waiting.removeIf(CountJob::settle);
    for (int i = waiting.size() - 1; i > 0; i--) {
      CountJob later = waiting.get(i);
      // The latest twin is kept, as it lingers longest.
      if (later.answer.isDone()) {
        List<CountJob> earlier = waiting.subList(0, i);
        earlier.removeIf(twin -> twin.answer.isDone() && twin.isCoveredBy(later));
        i = earlier.size();
      }
    }
    size.addAndGet(waiting.size() - before);
    return !waiting.isEmpty();
  }
}
