package levee.testbed.standin;

import java.util.concurrent.locks.LockSupport;

/** Waits for less than a millisecond, which {@link Thread#sleep} cannot do in Java 17. */
final class Pause {
  private Pause() {}

  static void nanos(long nanos) throws InterruptedException {
    long endNanos = System.nanoTime() + nanos;
    for (long leftNanos = nanos; leftNanos > 0; leftNanos = endNanos - System.nanoTime()) {
      LockSupport.parkNanos(leftNanos);
      if (Thread.interrupted()) {
        throw new InterruptedException("the node has died");
      }
    }
  }
}
