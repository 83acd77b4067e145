package levee.protocol.sql;

/**
 * A statement that Riak would not answer with a result. The message repeats no SQL and no names,
 * since clients search error texts for words. It is Riak's own where that repeats none either.
 */
public final class SqlException extends Exception {
  static final int INVALID_QUERY = 1001;
  static final int INVALID_ROW = 1003;
  static final int INVALID_DELETE = 1009;
  static final int INVALID_INSERT = 1018;
  static final int NO_SUCH_TABLE = 1019;
  static final int SYNTAX = 1020;
  static final int QUERY_BUFFER = 1027;

  private static final long serialVersionUID = 1;

  private final int riakCode;
  private final boolean harmful;

  private SqlException(int riakCode, boolean harmful, String message) {
    // A bad statement is the client's doing and may come at any rate, so no stack trace is taken.
    super(message, null, false, false);
    this.riakCode = riakCode;
    this.harmful = harmful;
  }

  static SqlException rejected(int riakCode, String message) {
    return new SqlException(riakCode, false, message);
  }

  static SqlException harmful(int riakCode, String message) {
    return new SqlException(riakCode, true, message);
  }

  /** Riak's code for this error or, where Riak would crash, its code for the nearest one. */
  public int riakCode() {
    return riakCode;
  }

  /**
   * False if Riak would answer with an error and nothing more. True if the statement must not reach
   * a node: it may drop the connection, spin for ever or break other clients' queries, or it is
   * past {@link SqlLimits}, so that nobody knows.
   */
  public boolean harmful() {
    return harmful;
  }
}
