package levee.protocol.sql;

import java.math.BigInteger;
import java.util.List;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/**
 * What Riak does for a SELECT: it reads one series over one range, filters, and shapes the rest.
 *
 * @param series a value for each of the schema's series columns
 * @param range null if the table has no quantum. Its ends are clamped to 64 bits
 * @param wideRange the true range, in the rare case that clamping changed it
 * @param filters what a row in the range must also meet, all of them. None is an AND itself
 * @param select its WHERE clause may be left out, as the series, range and filters say all of that
 */
public record Scan(
    TableSchema schema,
    List<Value> series,
    @Nullable TimeRange range,
    @Nullable WideRange wideRange,
    List<Condition> filters,
    Shape shape,
    Statement.Select select) {

  /** An inclusive range with an end beyond 64 bits. */
  public record WideRange(BigInteger fromMs, BigInteger toMs) {
    TimeRange clamped() {
      return new TimeRange(Integers.clamp(fromMs), Integers.clamp(toMs));
    }

    /** As {@link Quantum#subqueries}. */
    long subqueries(Quantum quantum) {
      BigInteger widthMs = BigInteger.valueOf(quantum.widthMs());
      BigInteger lengthMs = toMs.subtract(fromMs.subtract(fromMs.remainder(widthMs)));
      return lengthMs.signum() < 0
          ? 0
          : Integers.clamp(lengthMs.divide(widthMs).add(BigInteger.ONE));
    }
  }

  /** As which the statement was read. Only a node of that version may run it. */
  public RiakVersion version() {
    return select.version();
  }

  public boolean filtered() {
    return !filters.isEmpty();
  }

  /**
   * ASCII text that is equal for two scans of a table only if their filters pass the same rows,
   * whatever their ranges. It is empty if there are none.
   */
  public String filterKey() {
    return filters.isEmpty() ? "" : SqlWriter.filterKey(filters);
  }

  /** How many subqueries Riak makes. */
  public long quanta() {
    Quantum quantum = schema.quantum();
    if (quantum == null || range == null) {
      return 1;
    }
    return wideRange == null ? quantum.subqueries(range) : wideRange.subqueries(quantum);
  }

  /** The first millisecond scanned, not clamped: for reports. Null if there is no quantum. */
  public @Nullable BigInteger exactFromMs() {
    if (wideRange != null) {
      return wideRange.fromMs();
    }
    return range == null ? null : BigInteger.valueOf(range.fromMs());
  }

  /** The last millisecond scanned, not clamped: for reports. Null if there is no quantum. */
  public @Nullable BigInteger exactToMs() {
    if (wideRange != null) {
      return wideRange.toMs();
    }
    return range == null ? null : BigInteger.valueOf(range.toMs());
  }

  /** Whether its filters must be kept from the node, and applied to the rows that it returns. */
  public boolean isFilteredByLevee() {
    return filtered() && version().filtersCanCrash();
  }

  /** The same rows as a node is asked for them. */
  public Scan asFetched() {
    return isFilteredByLevee() ? withFilters(List.of()) : this;
  }

  public Scan withFilters(List<Condition> others) {
    return new Scan(schema, series, range, wideRange, others, shape, select);
  }

  /** The same scan of another range. */
  public Scan over(TimeRange other) {
    if (range == null) {
      throw new IllegalArgumentException("a table with no quantum has no ranges");
    }
    return new Scan(schema, series, other, null, filters, shape, select);
  }
}
