package levee.proxy.size;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Takes tasks from any thread, and runs them only when the test says, by a simulated clock. */
final class SimulatedThread extends ScheduledThreadPoolExecutor {
  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(
          Comparator.<Task>comparingLong(t -> t.dueNanos).thenComparingLong(t -> t.order));
  private volatile long nanos;
  private long scheduled;

  private final class Task extends FutureTask<Boolean> implements ScheduledFuture<Boolean> {
    final long dueNanos;
    final long order = scheduled++;

    Task(Runnable work, long dueNanos) {
      super(work, true);
      this.dueNanos = dueNanos;
    }

    @Override
    protected void setException(Throwable failure) {
      throw new AssertionError("a task failed", failure);
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }
  }

  SimulatedThread() {
    super(0);
  }

  /** The superclass sends {@code execute} here too. */
  @Override
  public synchronized ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
    Task task = new Task(work, nanos + Math.max(0, unit.toNanos(delay)));
    tasks.add(task);
    return task;
  }

  long nanos() {
    return nanos;
  }

  synchronized void advance(long moreNanos) {
    nanos += moreNanos;
  }

  synchronized boolean hasWork() {
    return tasks.stream().anyMatch(task -> !task.isCancelled());
  }

  synchronized void runDue() {
    while (!tasks.isEmpty() && tasks.element().dueNanos <= nanos) {
      tasks.remove().run();
    }
  }
}
