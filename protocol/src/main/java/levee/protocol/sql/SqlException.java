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

  /** What the statement may do if it reaches a node. */
  public enum Harm {
    /** Riak answers with an error, and that is all. */
    NONE,
    /** Riak may answer with a stack trace and close the connection. */
    CONNECTION,
    /** It may spin for ever or break others' queries, or it is past {@link SqlLimits}. */
    NODE
  }

  private final int riakCode;
  private final Harm harm;

  private SqlException(int riakCode, Harm harm, String message) {
    // A bad statement is the client's doing and may come at any rate, so no stack trace is taken.
    super(message, null, false, false);
    this.riakCode = riakCode;
    this.harm = harm;
  }

  static SqlException rejected(int riakCode, String message) {
    return new SqlException(riakCode, Harm.NONE, message);
  }

  static SqlException crashing(int riakCode, String message) {
    return new SqlException(riakCode, Harm.CONNECTION, message);
  }

  static SqlException dangerous(int riakCode, String message) {
    return new SqlException(riakCode, Harm.NODE, message);
  }

  /** Riak's code for this error or, where Riak would crash, its code for the nearest one. */
  public int riakCode() {
    return riakCode;
  }

  public Harm harm() {
    return harm;
  }

  /** Whether the statement must be kept from the nodes. Any other may be left to Riak to reject. */
  public boolean harmful() {
    return harm != Harm.NONE;
  }
}
