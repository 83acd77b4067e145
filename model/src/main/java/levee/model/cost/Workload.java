package levee.model.cost;

/**
 * All that the cost of a query depends on.
 *
 * <p>Widths are value bytes: 8 for a number or timestamp, 1 for a boolean, its length for text, 0
 * for NULL.
 *
 * @param rowsMatched rows in the range that pass the filter, before any LIMIT
 * @param rowsPerQuantum the matched rows of the fullest quantum; all of them if there is no quantum
 * @param quanta quanta that the range touches, empty ones included
 * @param rowBytes mean width of a stored row
 * @param rowsReturned rows in the reply: 1 for an aggregate, the groups of a GROUP BY
 * @param returnedRowBytes mean width of a row of the reply
 * @param protobuf whether the node, not the client, is asked in protobuf
 * @param buffered whether LIMIT or ORDER BY sends the rows through Riak's query buffer
 */
public record Workload(
    long rowsMatched,
    long rowsPerQuantum,
    long quanta,
    int tableColumns,
    double rowBytes,
    Kind kind,
    long rowsReturned,
    int columnsReturned,
    double returnedRowBytes,
    boolean protobuf,
    boolean buffered) {

  /** Wider than any frame, and small enough that no product with a count is infinite. */
  private static final double MAX_WIDTH_BYTES = 1e10;

  /** What the node makes of the matched rows. */
  public enum Kind {
    ROWS,
    AGGREGATE,
    GROUPS
  }

  public Workload {
    if ((rowsMatched | rowsPerQuantum | quanta | tableColumns | rowsReturned | columnsReturned)
        < 0) {
      throw new IllegalArgumentException("a workload's counts cannot be negative");
    }
    if (!isWidth(rowBytes) || !isWidth(returnedRowBytes)) {
      throw new IllegalArgumentException("a workload's widths must be finite and not negative");
    }
    rowsPerQuantum = Math.min(rowsPerQuantum, rowsMatched);
    rowBytes = Math.min(rowBytes, MAX_WIDTH_BYTES);
    returnedRowBytes = Math.min(returnedRowBytes, MAX_WIDTH_BYTES);
  }

  private static boolean isWidth(double bytes) {
    return bytes >= 0 && Double.isFinite(bytes);
  }
}
