package levee.proxy.guard;

import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/** What to do with a query. */
public sealed interface Verdict {
  /**
   * Relay it to any node, unpriced.
   *
   * @param statement null if it could not be read, which only observe mode lets through
   */
  record Pass(@Nullable Statement statement, @Nullable RowChange change) implements Verdict {}

  /** Send it to the ticket's node, and tell the ticket how that ended. */
  record Admit(Ticket ticket) implements Verdict {}

  /** Answer with this. It has been counted and logged. */
  record Refuse(RiakError error) implements Verdict {}
}
