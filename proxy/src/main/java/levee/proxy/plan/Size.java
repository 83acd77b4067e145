package levee.proxy.plan;

import java.time.Duration;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.ledger.Footprint;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * What a scan is expected to cost, and the most that it can.
 *
 * @param sqlBytes the length of its statement, which Riak's parser makes dear
 * @param upstream the encoding in which the node is to be asked
 * @param workload what {@code price} is the price of
 * @param price the estimate, which is reserved
 * @param bound the most, whatever the data; {@link #UNBOUNDED} until something bounds it
 * @param floor the price of the rows that are known to be there and that the client wants
 * @param heavy whether the price is more than a small query's
 * @param quarantined whether a node was lately lost while it ran this scan
 * @param probeTime the least that a probe of it has just taken, if any was sent
 * @param seriesChanges what the series' counter of writes stood at
 */
public record Size(
    Scan scan,
    int sqlBytes,
    Encoding upstream,
    Rows rows,
    Workload workload,
    Price price,
    Price bound,
    Price floor,
    boolean heavy,
    boolean quarantined,
    @Nullable Duration probeTime,
    int seriesChanges) {
  public static final Price UNBOUNDED = new Price(Price.MAX, Price.MAX, Price.MAX, Price.MAX);

  public Size boundedByItsEstimate() {
    return boundedBy(rows.atMost, price);
  }

  public Size boundedBy(long mostRows, Price most) {
    return new Size(
        scan,
        sqlBytes,
        upstream,
        new Rows(rows.basis, rows.estimate, rows.recorded, rows.evident, rows.atLeast, mostRows),
        workload,
        price,
        most,
        floor,
        heavy,
        quarantined,
        probeTime,
        seriesChanges);
  }

  /** The vnode workers that its rows will reach. */
  public Footprint footprint() {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    long first = quantum == null || range == null ? 0 : range.fromMs() / quantum.widthMs();
    int series = 31 * scan.schema().name().hashCode() + scan.series().hashCode();
    long perQuantum = workload.rowsPerQuantum();
    long filled =
        perQuantum == 0 ? scan.quanta() : (workload.rowsMatched() + perQuantum - 1) / perQuantum;
    return new Footprint(series + (int) first, Math.max(1, Math.min(scan.quanta(), filled)));
  }

  /** What an estimate rests on. */
  public enum Basis {
    /** Fresh counts cover the range. */
    COUNTED,
    /** Some of it is extrapolated, or guessed. */
    PLAUSIBLE,
    /** Slices or samples have shown a floor, and the rest is extrapolated from them. */
    AT_LEAST
  }

  /**
   * The rows that the scan matches.
   *
   * @param recorded the part of the estimate that counts of the range itself support
   * @param evident the part that counts or a probe support: all but what is a mere guess
   */
  public record Rows(
      Basis basis, long estimate, long recorded, long evident, long atLeast, long atMost) {
    /** Whether nothing at all supports the estimate. */
    public boolean isGuess() {
      return basis != Basis.COUNTED && evident == 0;
    }

    public double evidentShare() {
      return (double) evident / (double) Math.max(1, estimate);
    }
  }
}
