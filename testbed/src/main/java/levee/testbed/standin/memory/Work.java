package levee.testbed.standin.memory;

/** What a query made the node do. {@code rowsPerQuantum} is that of its fullest quantum. */
public record Work(
    Kind kind,
    boolean protobuf,
    long rowsMatched,
    long rowsPerQuantum,
    int tableColumns,
    double rowBytes,
    long rowsReturned,
    int columnsReturned) {

  public static final Work NO_ROWS = new Work(Kind.ROWS, false, 0, 0, 0, 0, 0, 0);

  /** Groups count as aggregates; LIMIT and ORDER BY go through Riak's query buffer. */
  public enum Kind {
    ROWS,
    AGGREGATE,
    BUFFERED
  }
}
