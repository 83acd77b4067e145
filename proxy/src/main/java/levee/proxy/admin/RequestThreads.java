package levee.proxy.admin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * A bounded pool whose threads a slow client cannot keep.
 *
 * <p>The JDK's server reads and writes with blocking calls on these threads, and its own time
 * limits are global system properties. Interrupting a thread closes the channel it is blocked on,
 * which gives the same limit per server. With no thread free, the server closes the connection.
 */
final class RequestThreads implements Executor {
  private final Duration transferTime;
  private final ThreadPoolExecutor pool;
  private final ScheduledThreadPoolExecutor timer;
  private final Map<Thread, Future<?>> alarms = new ConcurrentHashMap<>();

  RequestThreads(int threads, Duration transferTime) {
    this.transferTime = transferTime;
    ThreadFactory factory = new DefaultThreadFactory("admin", true);
    pool = new ThreadPoolExecutor(0, threads, 60, SECONDS, new SynchronousQueue<>(), factory);
    timer = new ScheduledThreadPoolExecutor(1, factory, new ThreadPoolExecutor.DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void execute(Runnable exchange) {
    pool.execute(
        () -> {
          startClock();
          try {
            exchange.run();
          } finally {
            stopClock();
          }
        });
  }

  /** Gives the calling thread the transfer time to reach {@link #stopClock}. */
  void startClock() {
    Thread thread = Thread.currentThread();
    alarms.put(thread, timer.schedule(thread::interrupt, transferTime.toNanos(), NANOSECONDS));
  }

  void stopClock() {
    Future<?> alarm = alarms.remove(Thread.currentThread());
    if (alarm != null) {
      alarm.cancel(false);
    }
  }

  void close() {
    pool.shutdownNow();
    timer.shutdownNow();
  }
}
