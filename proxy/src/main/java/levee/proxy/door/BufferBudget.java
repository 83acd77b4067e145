package levee.proxy.door;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that all clients' unfinished and unanswered large requests may take together. */
public final class BufferBudget {
  private final long limitBytes;
  private final AtomicLong usedBytes = new AtomicLong();

  public BufferBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  public boolean take(long bytes) {
    return usedBytes.getAndUpdate(used -> used + bytes > limitBytes ? used : used + bytes) + bytes
        <= limitBytes;
  }

  public void giveBack(long bytes) {
    if (bytes > 0) {
      usedBytes.addAndGet(-bytes);
    }
  }

  public long usedBytes() {
    return usedBytes.get();
  }
}
