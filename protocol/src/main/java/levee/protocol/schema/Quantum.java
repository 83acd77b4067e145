package levee.protocol.schema;

/**
 * How a table cuts each series into partitions by time. All arithmetic takes constant time.
 *
 * @param column the name of the timestamp column
 * @param unit s, m, h or d
 * @param descending whether the local key stores the latest row first
 */
public record Quantum(String column, long interval, char unit, boolean descending) {
  /** Riak's stock {@code max_quanta_span}: it refuses a {@link #span} of this or more. */
  public static final int STOCK_MAX_SPAN = 5000;

  public Quantum {
    if (interval < 1 || unitMs(unit) == 0) {
      throw new IllegalArgumentException("not a quantum: " + interval + unit);
    }
  }

  /** The milliseconds in one s, m, h or d, and 0 for any other letter. */
  public static long unitMs(char unit) {
    return switch (unit) {
      case 's' -> 1_000;
      case 'm' -> 60_000;
      case 'h' -> 3_600_000;
      case 'd' -> 86_400_000;
      default -> 0;
    };
  }

  public long widthMs() {
    long unitMs = unitMs(unit);
    return interval > Long.MAX_VALUE / unitMs ? Long.MAX_VALUE : interval * unitMs;
  }

  /** Where the quantum that holds a time starts. Riak rounds towards 1970, also from before it. */
  public long startMs(long timeMs) {
    return timeMs - timeMs % widthMs();
  }

  /**
   * How many subqueries Riak makes of a range: one for each quantum touched. It is 0 for those
   * ranges before 1970 on which Riak crashes.
   */
  public long subqueries(TimeRange range) {
    long startMs = startMs(range.fromMs());
    return range.toMs() < startMs ? 0 : Long.divideUnsigned(range.toMs() - startMs, widthMs()) + 1;
  }

  /** The figure that Riak compares with its limit: the range's length in whole quanta. */
  public long span(TimeRange range) {
    long lengthLessOne = range.toMs() - range.fromMs();
    long widthMs = widthMs();
    boolean fillsLast = Long.remainderUnsigned(lengthLessOne, widthMs) == widthMs - 1;
    return Long.divideUnsigned(lengthLessOne, widthMs) + (fillsLast ? 1 : 0);
  }
}
