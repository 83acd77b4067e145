package levee.proxy.dispatch;

import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ring;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Coverage;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.ServiceAccount;

/**
 * Tells the ledger how many vnode workers there are to keep memory, once they keep enough for that
 * to matter. A coverage plan shows the ring, and scans nothing. Thread-safe.
 */
public final class RingWatcher {
  private static final long TELLING_BYTES = 8_000_000;

  /** So many vnodes, drawn at random, show a ring's size and nearly always all of its nodes. */
  private static final int QUANTA = 64;

  private static final Duration LOOK_EVERY = Duration.ofMillis(100);
  private static final Duration ASK_EVERY = Duration.ofMinutes(1);

  private final Admission admission;
  private final ServiceAccount account;
  private final LongSupplier clock;
  private final AtomicLong dueNanos;
  private volatile boolean known;

  public RingWatcher(Admission admission, ServiceAccount account, LongSupplier clock) {
    this.admission = admission;
    this.account = account;
    this.clock = clock;
    this.dueNanos = new AtomicLong(clock.getAsLong());
  }

  void onAnswered(Scan scan) {
    long nowNanos = clock.getAsLong();
    long due = dueNanos.get();
    if (nowNanos - due < 0
        || !dueNanos.compareAndSet(due, nowNanos + LOOK_EVERY.toNanos())
        || admission.keptBytes() < TELLING_BYTES) {
      return;
    }
    Quantum quantum = scan.schema().quantum();
    if (quantum == null || quantum.widthMs() > Long.MAX_VALUE / (QUANTA + 1)) {
      assumeDefault();
      return;
    }
    dueNanos.set(nowNanos + ASK_EVERY.toNanos());
    var range = TimeRange.until(quantum.widthMs(), (QUANTA + 1) * quantum.widthMs());
    var sql = SqlWriter.anyRows(scan.schema(), range);
    var unused =
        account
            .lookUp(
                Claim.ANY_NODE,
                () -> Coverage.request(ByteBufAllocator.DEFAULT, scan.schema().name(), sql))
            .thenApply(Coverage::spread)
            .whenComplete(
                (spread, failure) -> {
                  if (failure == null) {
                    known = true;
                    int size = Math.max(Ring.MIN_SIZE, Math.min(Ring.MAX_SIZE, spread.ringSize()));
                    admission.onRing(new Ring(size, Math.max(1, spread.nodes())));
                  } else if (Failures.missingGrant(failure).isPresent()) {
                    assumeDefault();
                  }
                });
  }

  private void assumeDefault() {
    if (!known) {
      admission.onRing(new Ring(Ring.DEFAULT_SIZE, 1));
    }
  }
}
