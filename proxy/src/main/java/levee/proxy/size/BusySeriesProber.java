package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import levee.model.cost.ScanRate;
import levee.model.density.Series;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.dispatch.Caller;
import org.jspecify.annotations.Nullable;

/**
 * Spares a series that is asked for many times a second its probes. It probes once, in the
 * background, across all the ranges lately asked for, and keeps that as a {@linkplain
 * StandingBounds standing bound}. Thread-safe.
 */
public final class BusySeriesProber {
  /** So many standing bounds fit in a node's memory, which is more queries than it holds. */
  public static final int BOUNDS_IN_MEMORY = 20;

  private static final long MAX_LIFE_NANOS = Duration.ofSeconds(1).toNanos();

  /** A series is busy if it had so many probes in a quarter of the time that a bound stands. */
  private static final int BUSY_PROBES = 4;

  private static final Duration TIMEOUT = Duration.ofMillis(100);
  private static final long REST_AFTER_SLOW_NANOS = Duration.ofSeconds(10).toNanos();
  private static final int MAX_SLOW_IN_A_ROW = 3;

  /** The parts of the server that it draws on. */
  public record Parts(
      IndexedTables tables,
      QuerySizer sizer,
      Prober prober,
      StandingBounds bounds,
      ScanRate rate,
      Admission admission) {}

  /** The recent probes of one series. */
  private static final class Demand {
    @Nullable TimeRange range;
    long sinceNanos;
    int probes;
    int slowInARow;
    boolean probing;

    Demand(long nowNanos) {
      sinceNanos = nowNanos;
    }

    /** Returns the range to probe, if it is time. */
    synchronized @Nullable TimeRange add(TimeRange asked, long nowNanos, long windowNanos) {
      if (probing || nowNanos - sinceNanos < 0) {
        return null;
      }
      if (nowNanos - sinceNanos > windowNanos) {
        sinceNanos = nowNanos;
        probes = 0;
      }
      range =
          range == null
              ? asked
              : new TimeRange(
                  Math.min(range.fromMs(), asked.fromMs()), Math.max(range.toMs(), asked.toMs()));
      probing = ++probes >= BUSY_PROBES;
      return probing ? range : null;
    }

    synchronized void onProbed(boolean fast, long nowNanos) {
      probing = false;
      probes = 0;
      sinceNanos = nowNanos;
      slowInARow = fast ? 0 : slowInARow + 1;
      if (slowInARow >= MAX_SLOW_IN_A_ROW) {
        range = null;
        sinceNanos += REST_AFTER_SLOW_NANOS;
      }
    }
  }

  private final Parts parts;
  private final LongSupplier clock;
  private final Cache<Series, Demand> demands =
      Caffeine.newBuilder().maximumSize(StandingBounds.MAX_SERIES).executor(Runnable::run).build();

  public BusySeriesProber(Parts parts, LongSupplier clock) {
    this.parts = parts;
    this.clock = clock;
  }

  /** For a small query that needed a probe of its own. Call it on the caller's event loop. */
  public void onProbed(Scan scan, Caller caller) {
    long nowNanos = clock.getAsLong();
    long roomBytes = parts.admission().admissibleBytes(scan.version(), caller.threshold());
    long mostRows =
        Math.min(
            parts.rate().mostWrittenRows(MAX_LIFE_NANOS),
            parts.sizer().rowsIn(scan, roomBytes / BOUNDS_IN_MEMORY));
    long lifeNanos = MAX_LIFE_NANOS * mostRows / parts.rate().mostWrittenRows(MAX_LIFE_NANOS);
    Series series = parts.tables().series(scan);
    Demand demand = demands.get(series, key -> new Demand(nowNanos));
    TimeRange range = demand.add(IndexedTables.range(scan), nowNanos, lifeNanos / 4);
    if (range != null) {
      var unused =
          probe(series, scan, range, mostRows, caller)
              .whenComplete(
                  (fast, failure) -> demand.onProbed(failure == null && fast, clock.getAsLong()));
    }
  }

  /** Completes with whether the probe has left a bound that will stand for a while. */
  private CompletableFuture<Boolean> probe(
      Series series, Scan scan, TimeRange asked, long mostRows, Caller caller) {
    // The latest rows are asked for in a range that moves on.
    TimeRange range =
        new TimeRange(
            asked.fromMs(),
            asked.toMs() + Math.min(Long.MAX_VALUE - 1 - asked.toMs(), MAX_LIFE_NANOS / 1_000_000));
    Scan all = SlicePlan.allRowsOf(scan.range() == null ? scan : scan.over(range));
    ScanRate rate = parts.rate();
    int columns = scan.schema().columns().size();
    Duration expected = parts.sizer().expectedProbeTime(parts.sizer().size(all, 0, Encoding.TTB));
    if (rate.mostRows(expected.toNanos(), all.quanta(), columns) > mostRows / 2) {
      return CompletableFuture.completedFuture(false);
    }
    long startNanos = clock.getAsLong();
    return parts
        .prober()
        .probe(all, caller.until(startNanos + TIMEOUT.toNanos()), Claim.Turn.BY_PRICE, 0, TIMEOUT)
        .thenApply(
            probe -> {
              if (!(probe instanceof Probe.Timed timed)) {
                return false;
              }
              long rows = rate.mostRows(timed.time().toNanos(), all.quanta(), columns);
              parts.bounds().put(series, range, rows, startNanos, mostRows);
              return rows <= mostRows / 4 * 3;
            });
  }
}
