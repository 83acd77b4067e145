package levee.proxy.query;

import levee.protocol.sql.Scan;
import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/** What a statement turns out to be, once it has been read against its table. */
public sealed interface ReadStatement {
  /** A SELECT that Riak would run. */
  record Select(Scan scan) implements ReadStatement {}

  /**
   * A statement that scans nothing and harms nobody.
   *
   * @param valid false if it is left for Riak to reject
   * @param onSuccess notes what it has changed
   * @param onDoubt notes that it may have changed rows, if nobody knows whether it worked
   */
  record Relayed(Statement statement, boolean valid, Runnable onSuccess, Runnable onDoubt)
      implements ReadStatement {
    boolean isWrite() {
      return statement instanceof Statement.Insert || statement instanceof Statement.Delete;
    }
  }

  /** The client may not read the table, so it is told only what Riak would tell it. */
  record Forbidden(RiakError error, String table) implements ReadStatement {}

  record Rejected(Refusal refusal) implements ReadStatement {
    /** Whether the fault is the statement's own, and not a look-up's. */
    boolean isForItsSql() {
      return refusal.reason() == RefusalReason.INVALID || refusal.reason() == RefusalReason.HARMFUL;
    }
  }
}
