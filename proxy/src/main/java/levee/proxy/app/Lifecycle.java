package levee.proxy.app;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that the server has started, to be stopped in the reverse order. */
final class Lifecycle implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
  private static final int MAX_CHORES = 1000;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  <T extends AutoCloseable> T add(T part) {
    started.push(part);
    return part;
  }

  /** One thread for timers and for work that must be done in order. */
  ScheduledThreadPoolExecutor timer(String name) {
    var timer = new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("levee-" + name, true));
    timer.setRemoveOnCancelPolicy(true);
    return stoppedLater(timer);
  }

  /**
   * Repeats a task on a thread of its own. An executor would end the schedule at the first
   * exception, and say nothing. Of several failures in a row, the first is logged.
   */
  void repeat(String name, Duration period, Runnable task) {
    AtomicBoolean failing = new AtomicBoolean();
    Runnable guarded =
        () -> {
          try {
            task.run();
            failing.set(false);
          } catch (RuntimeException | Error e) {
            if (!failing.getAndSet(true)) {
              LOG.error("the {} task failed, and will be tried again", name, e);
            }
          }
        };
    var unused = timer(name).scheduleWithFixedDelay(guarded, 0, period.toNanos(), NANOSECONDS);
  }

  /** One thread for work that may block, and that is dropped if it piles up. */
  ExecutorService chores(String name) {
    return stoppedLater(
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_CHORES),
            new DefaultThreadFactory("levee-" + name, true),
            new ThreadPoolExecutor.DiscardPolicy()));
  }

  /** A thread for each task at a time, for callers that bound their own tasks. */
  ExecutorService pool(String name) {
    return stoppedLater(
        Executors.newCachedThreadPool(new DefaultThreadFactory("levee-" + name, true)));
  }

  private <T extends ExecutorService> T stoppedLater(T executor) {
    started.push(executor::shutdownNow);
    return executor;
  }

  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception e) {
        LOG.warn("a part did not stop cleanly", e);
      }
    }
  }
}
