package levee.proxy.size;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import levee.model.cost.CostLearners;
import levee.model.cost.Price;
import levee.model.cost.ScanRate;
import levee.model.cost.Workload;
import levee.model.density.Estimate;
import levee.model.density.Series;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.proxy.dispatch.Quarantine;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/** Gives a scan its estimate and its bound, from the index and a probe's time. It sends nothing. */
public final class QuerySizer {
  /** A guess is capped at this many rows, which are harmless on any node. A probe shows more. */
  private static final long MAX_GUESSED_ROWS = 1024;

  /** Prorating the ends of a trusted count can miss this many rows. */
  private static final long PRORATED_ROWS = 512;

  /** Text may be this many times as wide as what has been seen of its series. */
  private static final int WIDTH_ALLOWANCE = 2;

  /** No bound is worked out for more rows than these. */
  private static final long MAX_BOUND_ROWS = 1L << 32;

  /** Long enough for a client's resends and a first retry. */
  private static final Duration SAMPLES_LIFE = Duration.ofSeconds(30);

  private record Sampled(Series series, TimeRange range) {}

  private final RowSettings settings;
  private final IndexedTables tables;
  private final CostLearners learners;
  private final ScanRate rate;
  private final StandingBounds standing;
  private final Quarantine quarantine;
  private final InstantSource wall;
  private final Cache<Sampled, RowTotals> samples;

  public QuerySizer(
      RowSettings settings,
      IndexedTables tables,
      CostLearners learners,
      ScanRate rate,
      StandingBounds standing,
      Quarantine quarantine,
      InstantSource wall) {
    this.settings = settings;
    this.tables = tables;
    this.learners = learners;
    this.rate = rate;
    this.standing = standing;
    this.quarantine = quarantine;
    this.wall = wall;
    this.samples =
        Caffeine.newBuilder()
            .maximumSize(1024)
            .expireAfterWrite(SAMPLES_LIFE)
            .ticker(() -> MILLISECONDS.toNanos(wall.millis()))
            .executor(Runnable::run)
            .build();
  }

  public Size size(Scan scan, int sqlBytes, Encoding upstream) {
    return size(scan, sqlBytes, upstream, null, RowTotals.NONE);
  }

  /**
   * From what the index holds now.
   *
   * @param probeTime of a probe of this very scan, if one has just been sent
   * @param shown rows that are known to be in the range, though the index may not hold them
   */
  public Size size(
      Scan scan, int sqlBytes, Encoding upstream, @Nullable Duration probeTime, RowTotals shown) {
    long nowMs = wall.millis();
    TimeRange range = IndexedTables.range(scan);
    Series series = tables.series(scan);
    Estimate all = series.estimate(range, nowMs);
    Series matching = scan.filtered() ? series.filteredIfKnown(scan.filterKey()) : series;
    Estimate matched = matching == null || !scan.filtered() ? all : matching.estimate(range, nowMs);
    boolean counted = matching != null && matched.counted();
    Pricing pricing = new Pricing(scan, sqlBytes, upstream, series);

    Bound bound = pricing.bound(all, probeTime);
    long likely =
        probeTime == null || (scan.filtered() && matching != null)
            ? 0
            : likelyRows(scan, probeTime);
    long evident = Math.min(bound.rows, Math.max(Math.max(matched.rows(), likely), shown.rows()));
    long guessed =
        (long)
            Math.min(
                MAX_GUESSED_ROWS,
                Math.ceil(
                    settings.plausibleRowsPerMs(scan.schema().name())
                        * (double) matched.blindMs()));
    long rows = Math.min(bound.rows, Math.max(evident, matched.rows() + guessed));
    // Rows that only a probe has shown may all be in one quantum.
    long perQuantum = likely > matched.rows() ? rows : matched.perQuantum();
    Workload workload = pricing.workload(rows, perQuantum, pricing.rowBytes());
    Price price = quarantine.surcharge(scan, pricing.price(workload));

    RowTotals least =
        new RowTotals(matching == null ? 0 : Math.min(bound.rows, matched.atLeast()), 0, 0);
    RowTotals sampled =
        matching == null || counted || !quarantine.isHeavy(price)
            ? null
            : samples.getIfPresent(new Sampled(matching, range));
    for (RowTotals other : new RowTotals[] {shown, sampled == null ? RowTotals.NONE : sampled}) {
      least = other.rows() >= least.rows() ? other : least;
    }
    long wanted = Math.min(least.rows(), SlicePlan.rowsWanted(scan.shape()));
    Size.Basis basis =
        counted
            ? Size.Basis.COUNTED
            : least.rows() > 0 ? Size.Basis.AT_LEAST : Size.Basis.PLAUSIBLE;
    long atLeast = SlicePlan.mayStopEarly(scan) ? wanted : least.rows();
    return new Size(
        scan,
        sqlBytes,
        upstream,
        new Size.Rows(basis, rows, all.recorded(), evident, atLeast, bound.rows),
        workload,
        price,
        pricing.atLeastThe(bound.price, price),
        quarantine.surcharge(
            scan,
            pricing.floor(least, wanted, counted ? matched.perQuantum() : least.perQuantum())),
        quarantine.isHeavy(price),
        quarantine.holds(scan, price),
        probeTime,
        series.changes());
  }

  /** The size, if its scan cannot have more rows than these, of the width of those seen. */
  Size boundedAt(Size size, long rows) {
    Pricing pricing = pricing(size, size.scan());
    Bound bound =
        pricing
            .atMostOfSeenWidth(Math.min(rows, size.rows().atMost()))
            .orTighter(new Bound(size.rows().atMost(), size.bound()));
    return size.boundedBy(bound.rows, pricing.atLeastThe(bound.price, size.price()));
  }

  /** The bound of so many such rows by themselves. */
  long mostBytesInAQuantum(Size size, long rows) {
    Scan scan = Pricing.firstQuantum(size.scan());
    return pricing(size, scan).atMostOfSeenWidth(rows).price.bytes()
        - statementBytes(scan, size.sqlBytes());
  }

  private Pricing pricing(Size size, Scan scan) {
    return new Pricing(scan, size.sqlBytes(), size.upstream(), tables.series(scan));
  }

  /** What a probe of the scan should take on an idle node, by the counts of its own range. */
  public Duration expectedProbeTime(Size size) {
    return Duration.ofNanos(rate.idleNanos(size.scan().quanta(), size.rows().recorded()));
  }

  /** The same, if the range is as full as the counts beside it suggest. */
  public Duration extrapolatedProbeTime(Size size) {
    long rows =
        Math.max(size.rows().recorded(), size.scan().filtered() ? 0 : size.rows().evident());
    return Duration.ofNanos(rate.idleNanos(size.scan().quanta(), rows));
  }

  /** The part of a probe's time that its bound grows with. */
  public Duration scanTime(Duration probeTime) {
    return Duration.ofNanos(rate.scanNanos(probeTime.toNanos()));
  }

  /** The rows that a probe of this time suggests. */
  public long likelyRows(Scan scan, Duration probeTime) {
    return rate.likelyRows(probeTime.toNanos(), scan.quanta());
  }

  /** The size, if all of its probe's time went on rows. */
  public Size ifUndelayed(Size size, Duration probeTime) {
    Scan scan = size.scan();
    long rows = rate.undelayedRows(probeTime.toNanos(), scan.quanta());
    return size(scan, size.sqlBytes(), size.upstream(), probeTime, new RowTotals(rows, 0, 0));
  }

  /** Whether a wide probe of its series has lately shown that its range holds few rows. */
  public boolean hasStandingBound(Scan scan) {
    return standing.rows(tables.series(scan), scan) != Long.MAX_VALUE;
  }

  /** How many rows a bound of this size allows. */
  long rowsIn(Scan scan, long boundBytes) {
    Workload some =
        Workloads.of(
            scan,
            Encoding.TTB,
            MAX_GUESSED_ROWS,
            MAX_GUESSED_ROWS,
            narrowRowBytes(scan),
            Double.NaN);
    return boundBytes / Math.max(1, price(scan, some, 0).bytes() / MAX_GUESSED_ROWS);
  }

  /** What a node takes to parse a statement of this length. */
  public long statementBytes(Scan scan, int sqlBytes) {
    return StatementCost.of(scan.version(), sqlBytes).bytes();
  }

  /** The price of the scan's statement and its quanta, with no rows. */
  public Price emptyPrice(Scan scan, int sqlBytes) {
    return price(scan, Workloads.of(scan, Encoding.TTB, 0, 0, 0, Double.NaN), sqlBytes);
  }

  /** Notes the rows that samples have shown to be in the scan's range at least. */
  public void onSampled(Scan scan, RowTotals least) {
    samples.put(new Sampled(tables.matched(scan), IndexedTables.range(scan)), least);
  }

  /** Whether its rows may be of any width, and none has been seen. A probe does not show width. */
  public boolean isWidthUnknown(Scan scan) {
    return RowWidths.hasFreeText(scan.schema()) && Double.isNaN(tables.series(scan).rowBytes());
  }

  /** The scans that would make this one's rows known exactly. */
  public List<Scan> inexactParts(Scan scan) {
    return tables.matched(scan).inexact(IndexedTables.range(scan), wall.millis()).stream()
        .map(part -> scan.range() == null ? scan : scan.over(part))
        .toList();
  }

  /** Makes the counts of a scan's range stale. */
  public void expire(Scan scan) {
    tables.series(scan).expire(IndexedTables.range(scan), wall.millis());
  }

  /**
   * The start of the fullest counted part of the scan's range, as far as it costs at most {@code
   * bytes}. Only counts can promise that a range fits.
   */
  public @Nullable TimeRange fittingRange(Size size, long bytes) {
    Scan scan = size.scan();
    if (scan.range() == null) {
      return null;
    }
    long nowMs = wall.millis();
    Series series = tables.matched(scan);
    Predicate<TimeRange> fits =
        part -> {
          Estimate estimate = series.estimate(part, nowMs);
          Pricing pricing = new Pricing(scan.over(part), size.sqlBytes(), size.upstream(), series);
          return pricing
                  .price(
                      pricing.workload(
                          estimate.atMost(), estimate.perQuantum(), pricing.rowBytes()))
                  .bytes()
              <= bytes;
        };
    return series.counted(IndexedTables.range(scan), nowMs).stream()
        .max(Comparator.comparingLong(run -> series.estimate(run, nowMs).recorded()))
        .map(run -> run.longest(false, fits))
        .orElse(null);
  }

  Price price(Scan scan, Workload workload, int sqlBytes) {
    Price price = learners.model(scan.version()).price(workload);
    StatementCost statement = StatementCost.of(scan.version(), sqlBytes);
    long rereadNanos = BufferRereads.nanos(scan, workload);
    return new Price(
        Math.min(Price.MAX, price.bytes() + statement.bytes()),
        price.otherNodeBytes(),
        Math.min(Price.MAX, price.workNanos() + rereadNanos + statement.nanos()),
        Math.min(Price.MAX, price.stallNanos() + rereadNanos));
  }

  private static double narrowRowBytes(Scan scan) {
    return Math.min(RowWidths.NARROW_BYTES, RowWidths.unseen(scan));
  }

  private record Bound(long rows, Price price) {
    static final Bound NONE = new Bound(Long.MAX_VALUE, Size.UNBOUNDED);

    Bound orTighter(Bound other) {
      return new Bound(
          Math.min(rows, other.rows), other.price.bytes() < price.bytes() ? other.price : price);
    }
  }

  /** Prices one scan at different numbers of rows. */
  private final class Pricing {
    private final Scan scan;
    private final int sqlBytes;
    private final Encoding upstream;
    private final Series series;

    Pricing(Scan scan, int sqlBytes, Encoding upstream, Series series) {
      this.scan = scan;
      this.sqlBytes = sqlBytes;
      this.upstream = upstream;
      this.series = series;
    }

    double rowBytes() {
      return Double.isNaN(series.rowBytes()) ? RowWidths.unseen(scan) : series.rowBytes();
    }

    Workload workload(long rows, long perQuantum, double rowBytes) {
      double groups =
          scan.shape().kind() == Shape.Kind.GROUPS
              ? series.table().groupsPerRow(Workloads.groupingKey(scan))
              : Double.NaN;
      return Workloads.of(scan, upstream, rows, perQuantum, rowBytes, groups);
    }

    Price price(Workload workload) {
      return QuerySizer.this.price(scan, workload, sqlBytes);
    }

    /** The least of what the key, trusted counts and a probe allow. */
    Bound bound(Estimate all, @Nullable Duration probeTime) {
      Bound bound = atMost(Workloads.rowsByKey(scan), RowWidths.largest(scan));
      if (settings.trustCounts() && all.tracked() && (all.atMost() == 0 || !isWidthUnknown(scan))) {
        long counted = all.atMost() + Math.min(all.atMost(), PRORATED_ROWS);
        bound =
            bound.orTighter(
                atMost(counted, Math.max(RowWidths.unseen(scan), WIDTH_ALLOWANCE * rowBytes())));
      }
      long probed =
          probeTime == null
              ? Long.MAX_VALUE
              : rate.mostRows(probeTime.toNanos(), scan.quanta(), scan.schema().columns().size());
      long rows = Math.min(probed, standing.rows(series, scan));
      if (rows != Long.MAX_VALUE) {
        // Wide rows take longer to read, so the worst case for a given time is many narrow ones.
        bound = bound.orTighter(atMost(Math.min(bound.rows, rows), narrowRowBytes(scan)));
      }
      return bound;
    }

    Bound atMostOfSeenWidth(long rows) {
      return atMost(rows, Math.max(RowWidths.unseen(scan), rowBytes()));
    }

    private Bound atMost(long rows, double rowBytes) {
      return rows > MAX_BOUND_ROWS
          ? Bound.NONE
          : new Bound(rows, price(Workloads.of(scan, upstream, rows, rows, rowBytes, Double.NaN)));
    }

    /** Wide rows that a node holds in memory take no time to read, so their estimate counts too. */
    Price atLeastThe(Price bound, Price estimate) {
      long allowance = rowBytes() > RowWidths.NARROW_BYTES ? WIDTH_ALLOWANCE : 1;
      return new Price(
          Math.min(Price.MAX, Math.max(bound.bytes(), allowance * estimate.bytes())),
          Math.min(
              Price.MAX, Math.max(bound.otherNodeBytes(), allowance * estimate.otherNodeBytes())),
          bound.workNanos(),
          bound.stallNanos());
    }

    /** Rows elsewhere in the series may be wide and these not, so only their own width counts. */
    Price floor(RowTotals least, long wanted, long perQuantum) {
      double rowBytes =
          least.valueBytes() > 0
              ? least.valueBytes() / (double) least.rows()
              : Math.min(rowBytes(), RowWidths.NARROW_BYTES);
      Scan unbuffered = scan.shape().buffered() ? new SlicePlan(scan).slice() : scan;
      Scan read =
          wanted < least.rows() || SlicePlan.mayStopEarly(scan)
              ? firstQuantum(unbuffered)
              : unbuffered;
      return new Pricing(read, sqlBytes, upstream, series).priceOf(wanted, perQuantum, rowBytes);
    }

    private Price priceOf(long rows, long perQuantum, double rowBytes) {
      return price(workload(rows, perQuantum, rowBytes));
    }

    private static Scan firstQuantum(Scan scan) {
      TimeRange range = scan.range();
      return range == null ? scan : scan.over(new TimeRange(range.fromMs(), range.fromMs()));
    }
  }
}
