package levee.proxy.door.pb;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that all clients' unfinished and unanswered large requests may take together. */
final class BufferBudget {
  private final long limitBytes;
  private final AtomicLong usedBytes = new AtomicLong();

  BufferBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  boolean take(long bytes) {
    return usedBytes.getAndUpdate(used -> used + bytes > limitBytes ? used : used + bytes) + bytes
        <= limitBytes;
  }

  void giveBack(long bytes) {
    if (bytes > 0) {
      usedBytes.addAndGet(-bytes);
    }
  }

  long usedBytes() {
    return usedBytes.get();
  }
}
