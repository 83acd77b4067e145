package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Size;
import levee.proxy.size.RowTotals;

/**
 * Reads a few small parts of a long range, to show early that it holds too many rows. It looks at
 * both ends, and then wherever it is least sure, which bisects the edges of the data.
 */
final class RangeSampler {
  private static final int MAX_SAMPLES = 32;
  private static final long SAMPLE_ROWS = 300;

  /** Nothing is concluded of a stretch between samples that is more than this part of the range. */
  private static final double MAX_STRETCH = 1.0 / 8;

  /** Between two samples, this share of the lower of their densities is taken to be certain. */
  private static final double CERTAIN_SHARE = 0.75;

  /**
   * How much a long stretch is worth a look though its ends agree, beside one where they differ.
   */
  private static final double CURIOSITY = 0.5;

  private record Sample(double rowsPerMs, double bytesPerMs) {}

  private record Stretch(long fromMs, long endMs, Sample first, Sample last) {
    double widthMs() {
      return (double) (endMs - fromMs);
    }
  }

  private final QueryExecutor shared;
  private final Pace pace;
  private final Scan whole;
  private final Scan rows;
  private final int sqlBytes;
  private final TimeRange range;
  private final long sampleMs;
  private final NavigableMap<Long, Sample> samples = new TreeMap<>();
  private int taken;

  /** The scan must have a range, in which rows have been found at this density. */
  RangeSampler(QueryExecutor shared, Pace pace, Scan whole, int sqlBytes, double rowsPerMs) {
    this.shared = shared;
    this.pace = pace;
    this.whole = whole;
    this.rows = SlicePlan.allRowsOf(whole);
    this.sqlBytes = sqlBytes;
    this.range = Objects.requireNonNull(rows.range()).clamped();
    this.sampleMs =
        (long)
            Math.max(
                1, Math.min(SAMPLE_ROWS / rowsPerMs, (double) range.widthMs() / (4 * MAX_SAMPLES)));
  }

  /** Completes with the rows that are there at least, as soon as those are {@code enough}. */
  CompletableFuture<RowTotals> run(Predicate<RowTotals> enough) {
    return Turns.repeat(
            pace.caller().loop(),
            () ->
                sample(nextStartMs())
                    .thenApply(
                        read -> ++taken == MAX_SAMPLES || enough.test(least()) ? Turns.DONE : 0))
        .thenApply(done -> least());
  }

  private long nextStartMs() {
    if (taken < 2 || samples.size() < 2) {
      return taken == 0 ? range.endMs() - sampleMs : range.fromMs();
    }
    double peak = samples.values().stream().mapToDouble(Sample::rowsPerMs).max().orElseThrow();
    Stretch chosen =
        stretches().stream()
            .max(Comparator.comparingDouble(each -> doubt(each, peak)))
            .orElseThrow();
    // Golden sections, not halves, which would fall in step with daily or weekly patterns.
    return chosen.fromMs() + (long) ((taken % 2 == 0 ? 0.618 : 0.382) * chosen.widthMs());
  }

  private static double doubt(Stretch stretch, double peakRowsPerMs) {
    double step = Math.abs(stretch.first().rowsPerMs() - stretch.last().rowsPerMs());
    return stretch.widthMs() * ((peakRowsPerMs == 0 ? 0 : step / peakRowsPerMs) + CURIOSITY);
  }

  private CompletableFuture<?> sample(long fromMs) {
    Scan part = rows.over(TimeRange.until(fromMs, Math.min(range.endMs(), fromMs + sampleMs)));
    Size known = shared.sizer.size(part, sqlBytes, Encoding.TTB);
    if (known.rows().basis() == Size.Basis.COUNTED) {
      // Reading it again would only break up the count that holds it.
      long counted = known.rows().estimate();
      keep(fromMs, part, new RowTotals(counted, (double) counted * known.workload().rowBytes(), 0));
      return completedFuture(null);
    }
    var finder =
        new SliceFinder(shared, pace, part.asFetched(), sqlBytes, SliceRanges.of(part, false))
            .aimingAt(2 * SAMPLE_ROWS);
    SliceReader.Watcher keepFirst =
        (slice, shown) -> {
          keep(fromMs, slice, shown);
          return completedFuture(false);
        };
    return new SliceReader(shared, pace, whole, finder, new CountingTarget(whole), keepFirst)
        .run(null);
  }

  private void keep(long fromMs, Scan part, RowTotals shown) {
    double widthMs = (double) Objects.requireNonNull(part.range()).widthMs();
    // A row or two show no rate.
    samples.put(
        fromMs,
        shown.rows() > 2
            ? new Sample((double) shown.rows() / widthMs, shown.valueBytes() / widthMs)
            : new Sample(0, 0));
  }

  private List<Stretch> stretches() {
    List<Stretch> stretches = new ArrayList<>();
    samples.forEach(
        (fromMs, sample) -> {
          Map.Entry<Long, Sample> next = samples.higherEntry(fromMs);
          if (next != null) {
            stretches.add(new Stretch(fromMs, next.getKey(), sample, next.getValue()));
          }
        });
    return stretches;
  }

  private RowTotals least() {
    double quantumMs = (double) Objects.requireNonNull(whole.schema().quantum()).widthMs();
    RowTotals least = RowTotals.NONE;
    for (Stretch stretch : stretches()) {
      if (stretch.widthMs() <= MAX_STRETCH * (double) range.widthMs()) {
        double rowsPerMs =
            CERTAIN_SHARE * Math.min(stretch.first().rowsPerMs(), stretch.last().rowsPerMs());
        double bytesPerMs =
            CERTAIN_SHARE * Math.min(stretch.first().bytesPerMs(), stretch.last().bytesPerMs());
        least =
            least.plus(
                new RowTotals(
                    (long) (rowsPerMs * stretch.widthMs()),
                    bytesPerMs * stretch.widthMs(),
                    (long) (rowsPerMs * Math.min(quantumMs, stretch.widthMs()))));
      }
    }
    return least;
  }
}
