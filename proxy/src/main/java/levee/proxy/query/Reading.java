package levee.proxy.query;

import levee.protocol.sql.Scan;
import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import levee.proxy.plan.Refusal;
import org.jspecify.annotations.Nullable;

/** What a statement turns out to be, once it has been read against its table. */
sealed interface Reading {
  /** A SELECT that Riak would run. */
  record Scanning(Scan scan) implements Reading {}

  /** A statement that scans nothing and harms nobody. */
  record Harmless(Statement statement, @Nullable RowChange change) implements Reading {}

  /** The client may not read the table, so it is told only what Riak would tell it. */
  record Forbidden(RiakError error) implements Reading {}

  record Rejected(Refusal refusal) implements Reading {}
}
