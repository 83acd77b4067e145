package levee.proxy.size;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongSupplier;
import levee.model.cost.ScanRate;
import levee.model.ledger.Claim;
import levee.model.ledger.Priority;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.ProbeFilter;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Connector;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds a scan's rows by timing the same scan with a filter that rejects them all, which takes the
 * node no memory. It keeps checking that such a probe does read the rows. Thread-safe.
 */
public final class Prober {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);

  /** A node can be patched, and an idle cluster shows its speed better than a busy one did. */
  private static final Duration CHECK_EVERY = Duration.ofMinutes(1);

  private static final Duration CHECK_AGAIN_AFTER_FAILURE = Duration.ofSeconds(5);
  private static final Duration OWN_WAIT = Duration.ofSeconds(1);

  /** No hardware is this many times faster than assumed: such a probe has skipped its rows. */
  private static final double SKIPPING_EXCESS = 10;

  /** So few rows are read in less time than a probe varies by. */
  private static final long FEW_ROWS = 2000;

  private record Check(CompletableFuture<ProbeCheck.Result> result, long startedNanos) {}

  /** What has been found out about the filters on the nodes of one version. */
  private static final class Filters {
    final Set<ProbeFilter> candidates;
    volatile @Nullable Check check;
    volatile @Nullable ProbeFilter checked;

    Filters(RiakVersion version) {
      candidates = new ConcurrentSkipListSet<>(ProbeFilter.of(version));
    }
  }

  private final QuerySizer sizer;
  private final ProbeSender sender;
  private final ScanRate rate;
  private final Caller service;
  private final LongSupplier clock;
  private final Map<RiakVersion, Filters> byVersion = new EnumMap<>(RiakVersion.class);
  private final AtomicBoolean confirming = new AtomicBoolean();

  public Prober(
      QuerySizer sizer,
      ScanRate rate,
      Dispatcher dispatcher,
      Connector connector,
      Caller service,
      LongSupplier clock,
      Metrics metrics) {
    this.sender = new ProbeSender(sizer, rate, dispatcher, connector, clock, metrics);
    this.sizer = sizer;
    this.rate = rate;
    this.service = service.ranked(Priority.HIGH, 1);
    this.clock = clock;
    for (RiakVersion version : RiakVersion.values()) {
      byVersion.put(version, new Filters(version));
    }
  }

  private Filters filtersOf(Scan scan) {
    return Objects.requireNonNull(byVersion.get(scan.version()));
  }

  /**
   * Call it on the caller's event loop, where it completes. It fails with a {@link
   * RefusedException} if no probe works on this cluster.
   *
   * @param leastBytes the least price to wait for room for
   * @param timeout how long after it was sent it is {@linkplain Probe.Overdue overdue}
   */
  public CompletableFuture<Probe> probe(
      Scan scan, Caller caller, Claim.Turn turn, long leastBytes, Duration timeout) {
    Filters filters = filtersOf(scan);
    Function<ProbeFilter, CompletableFuture<Probe>> send =
        filter -> {
          ByteString sql = SqlWriter.probe(scan, filter);
          return sender
              .send(sql, scan, caller, turn, leastBytes, timeout)
              .thenCompose(
                  first ->
                      first instanceof Probe.Timed timed && mayBeCutShort(scan, turn, timed.time())
                          ? sender
                              .send(sql, scan, caller, turn, leastBytes, timeout)
                              .thenApply(second -> slower(timed, second))
                          : completedFuture(first));
        };
    CompletableFuture<ProbeCheck.Result> checking =
        ProbeCheck.suits(scan) ? checkIfDue(filters, scan) : null;
    ProbeFilter known = filters.checked;
    if (known != null || checking == null) {
      return sendWithFallback(
          filters,
          known != null
              ? known
              : filters.candidates.stream().findFirst().orElseThrow(Prober::unusable),
          send);
    }
    return caller
        .resume(checking)
        .thenCompose(
            result -> {
              if (result instanceof ProbeCheck.Result.Interrupted interrupted) {
                return completedFuture(
                    interrupted.probe() instanceof Probe.Overdue
                        ? new Probe.Overdue(Duration.ZERO)
                        : interrupted.probe());
              }
              if (result instanceof ProbeCheck.Result.Scans scans) {
                return sendWithFallback(filters, scans.filter(), send);
              }
              throw unusable();
            });
  }

  /**
   * Riak TS 3.0.0 gives up as many as one in fifty filtered scans of a quantum at its first row,
   * and answers as if no row had passed. Each such scan can also crash the node, so a probe is
   * repeated only where there is cause for doubt: it is the first news of its series, it follows a
   * slow one, or it allows fewer rows than are expected.
   */
  private boolean mayBeCutShort(Scan scan, Claim.Turn turn, Duration time) {
    if (ProbeRisk.isHarmless(scan)) {
      return false;
    }
    Size.Rows expected = sizer.size(SlicePlan.allRowsOf(scan), 0, Encoding.TTB).rows();
    return expected.isGuess()
        || (turn == Claim.Turn.QUIET && expected.evident() < FEW_ROWS)
        || rate.mostRows(time.toNanos(), scan.quanta(), scan.schema().columns().size())
            < expected.evident();
  }

  private static Probe slower(Probe.Timed first, Probe second) {
    return second instanceof Probe.Timed timed && timed.time().compareTo(first.time()) < 0
        ? first
        : second;
  }

  /** A filter that works on the cluster may still be rejected for the key of one table. */
  private CompletableFuture<Probe> sendWithFallback(
      Filters filters, ProbeFilter filter, Function<ProbeFilter, CompletableFuture<Probe>> send) {
    return send.apply(filter)
        .thenCompose(
            probe -> {
              Optional<ProbeFilter> next =
                  isRejected(probe)
                      ? filters.candidates.stream()
                          .filter(other -> other.compareTo(filter) > 0)
                          .findFirst()
                      : Optional.empty();
              return next.map(other -> sendWithFallback(filters, other, send))
                  .orElseGet(() -> completedFuture(probe));
            });
  }

  private static RefusedException unusable() {
    return new RefusedException(
        RefusalReason.COUNT_FAILED,
        "the query's size cannot be found, since no probe scans on this cluster. Retry in 5 s.");
  }

  /** Whether Riak would not run the statement, as opposed to being unable to for now. */
  static boolean isRejected(Probe probe) {
    RiakError error =
        probe instanceof Probe.Failed failed
                && failed.dispatch() instanceof Dispatch.Replied replied
            ? replied.summary().error()
            : null;
    return error != null && !error.isPassing() && error.code() != RiakError.TOO_MANY_QUANTA;
  }

  private CompletableFuture<ProbeCheck.Result> checkIfDue(Filters filters, Scan scan) {
    Check last = filters.check;
    long nowNanos = clock.getAsLong();
    return last != null && !isOver(filters, last, nowNanos)
        ? last.result()
        : startCheck(filters, scan, last, nowNanos);
  }

  private boolean isOver(Filters filters, Check last, long nowNanos) {
    if (!last.result().isDone()) {
      return false;
    }
    Duration life = CHECK_EVERY;
    if (filters.checked == null) {
      boolean noneScans =
          !last.result().isCompletedExceptionally()
              && last.result().join() instanceof ProbeCheck.Result.NoFilterScans;
      life = noneScans ? CHECK_AGAIN_AFTER_FAILURE : Duration.ZERO;
    }
    return nowNanos - last.startedNanos() >= life.toNanos();
  }

  private synchronized CompletableFuture<ProbeCheck.Result> startCheck(
      Filters filters, Scan scan, @Nullable Check over, long nowNanos) {
    Check current = filters.check;
    if (current != null && !current.equals(over)) {
      return current.result();
    }
    Caller caller = service.until(nowNanos + OWN_WAIT.toNanos());
    CompletableFuture<ProbeCheck.Result> result =
        completedFuture(new ProbeCheck(sender, rate, scan, caller, filters.candidates))
            .thenComposeAsync(ProbeCheck::run, caller.loop())
            .thenApply(found -> adopt(filters, found));
    filters.check = new Check(result, nowNanos);
    return result;
  }

  private ProbeCheck.Result adopt(Filters filters, ProbeCheck.Result result) {
    if (result instanceof ProbeCheck.Result.Scans scans) {
      filters.checked = scans.filter();
    } else if (result instanceof ProbeCheck.Result.NoFilterScans) {
      filters.checked = null;
      LOG.error(
          "no probe scans on this cluster, so only queries that their key bounds can be answered");
    }
    return result;
  }

  /**
   * Takes the rows of a scan that was probed. If the probe was too fast for them, they may have
   * been written in between, so only a second probe can raise the rate or discredit the filter.
   */
  void onRowsKnown(Scan scan, Duration probeTime, long rows) {
    Filters filters = filtersOf(scan);
    rate.onDelay(probeTime.toNanos(), scan.quanta(), rows);
    ProbeFilter filter =
        filters.checked != null
            ? filters.checked
            : filters.candidates.stream().findFirst().orElse(null);
    if (filter == null
        || !ProbeRisk.isHarmless(scan)
        || excess(scan, probeTime, rows) <= 1
        || confirming.getAndSet(true)) {
      return;
    }
    Caller caller = service.until(clock.getAsLong() + OWN_WAIT.toNanos());
    var unused =
        sender
            .send(SqlWriter.probe(scan, filter), scan, caller, Claim.Turn.BY_PRICE, 0, OWN_WAIT)
            .thenAccept(
                probe -> {
                  if (probe instanceof Probe.Timed timed) {
                    onConfirmed(filters, filter, scan, timed.time(), rows);
                  }
                })
            .whenComplete((done, failure) -> confirming.set(false));
  }

  private double excess(Scan scan, Duration time, long rows) {
    return rate.excess(time.toNanos(), scan.quanta(), scan.schema().columns().size(), rows);
  }

  private void onConfirmed(
      Filters filters, ProbeFilter filter, Scan scan, Duration time, long rows) {
    double excess = excess(scan, time, rows);
    if (excess > SKIPPING_EXCESS) {
      LOG.warn(
          "a probe's time does not rise with its rows, so the filter {} is not used again", filter);
      filters.candidates.remove(filter);
      filters.checked = null;
    } else if (excess > 1) {
      rate.raise(time.toNanos(), scan.schema().columns().size(), rows);
    }
  }
}
