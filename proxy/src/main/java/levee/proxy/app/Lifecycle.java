package levee.proxy.app;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
