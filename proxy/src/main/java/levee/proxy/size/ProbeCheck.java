package levee.proxy.size;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import levee.model.cost.ScanRate;
import levee.model.ledger.Claim;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.ProbeFilter;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.proxy.dispatch.Caller;

/**
 * Finds a filter with which a probe really scans on this cluster. A node that saw through the
 * filter would answer at once, and bound every scan at nothing.
 *
 * <p>No rows are known at first, so each filter is timed against a plain count of the same empty
 * quanta. They are of a random time some hundred thousand years from now.
 */
final class ProbeCheck {
  private static final int QUANTA = 16;
  private static final long EARLIEST_MS = 1L << 52;

  /** The first request of a connection is slow, and delay can make either look like the other. */
  private static final int MIN_ROUNDS = 2;

  private static final int MAX_ROUNDS = 5;

  /** A probe that scans takes about as long as the count. */
  private static final int MOST_TIMES_FASTER = 3;

  private static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** How a check ended. */
  sealed interface Result {
    record Scans(ProbeFilter filter) implements Result {}

    record NoFilterScans() implements Result {}

    /** It was kept from finding out. */
    record Interrupted(Probe probe) implements Result {}
  }

  private final ProbeSender sender;
  private final ScanRate rate;
  private final Scan empty;
  private final Caller caller;
  private final Queue<ProbeFilter> filters;
  private long countNanos = Long.MAX_VALUE;
  private long probeNanos = Long.MAX_VALUE;
  private int rounds;

  /** The scan's table must have a quantum, and {@link #suits}. */
  ProbeCheck(
      ProbeSender sender,
      ScanRate rate,
      Scan scan,
      Caller caller,
      Collection<ProbeFilter> filters) {
    this.sender = sender;
    this.rate = rate;
    this.caller = caller;
    this.filters = new ArrayDeque<>(filters);
    Quantum quantum = Objects.requireNonNull(scan.schema().quantum());
    long fromMs =
        quantum.startMs(ThreadLocalRandom.current().nextLong(EARLIEST_MS, 2 * EARLIEST_MS));
    this.empty = scan.over(TimeRange.until(fromMs, fromMs + QUANTA * quantum.widthMs()));
  }

  /** A long key would take more time than the quanta do. */
  static boolean suits(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    return quantum != null
        && quantum.widthMs() < EARLIEST_MS / QUANTA
        && RowWidths.valueBytes(scan.series()) < 1000;
  }

  CompletableFuture<Result> run() {
    ProbeFilter filter = filters.peek();
    if (filter == null) {
      return completedFuture(new Result.NoFilterScans());
    }
    return send(SqlWriter.count(empty.withFilters(List.of()), empty.range()))
        .thenCompose(
            count -> {
              if (!(count instanceof Probe.Timed timed)) {
                return completedFuture(new Result.Interrupted(count));
              }
              countNanos = Math.min(countNanos, timed.time().toNanos());
              return send(SqlWriter.probe(empty, filter))
                  .thenCompose(probe -> judge(probe, filter));
            });
  }

  private CompletableFuture<Result> judge(Probe probe, ProbeFilter filter) {
    if (probe instanceof Probe.Timed timed) {
      probeNanos = Math.min(probeNanos, timed.time().toNanos());
      if (++rounds >= MIN_ROUNDS && probeNanos * MOST_TIMES_FASTER >= countNanos) {
        rate.onEmptyQuanta(countNanos, QUANTA);
        return completedFuture(new Result.Scans(filter));
      }
      if (rounds < MAX_ROUNDS) {
        return run();
      }
    } else if (!Prober.isRejected(probe)) {
      return completedFuture(new Result.Interrupted(probe));
    }
    filters.remove();
    probeNanos = Long.MAX_VALUE;
    rounds = 0;
    return run();
  }

  private CompletableFuture<Probe> send(ByteString sql) {
    return sender.send(sql, empty, caller, Claim.Turn.BY_PRICE, 0, TIMEOUT);
  }
}
