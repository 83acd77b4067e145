package levee.proxy.size;

/**
 * Rows that slices or samples have shown.
 *
 * @param valueBytes of all of them together; 0 where the replies do not show it
 * @param perQuantum the rows of the fullest quantum
 */
public record RowTotals(long rows, double valueBytes, long perQuantum) {
  public static final RowTotals NONE = new RowTotals(0, 0, 0);

  public RowTotals plus(RowTotals other) {
    return new RowTotals(
        rows + other.rows, valueBytes + other.valueBytes, Math.max(perQuantum, other.perQuantum));
  }
}
