package levee.proxy.query;

import java.util.function.Supplier;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import levee.proxy.execute.Slicer;
import org.jspecify.annotations.Nullable;

/** What to do with a query. */
public sealed interface Verdict {
  /**
   * Relay it to any node, unpriced.
   *
   * @param statement null if it could not be read, which only observe mode lets through
   */
  record Pass(@Nullable Statement statement, @Nullable RowChange change) implements Verdict {}

  /**
   * Send it to the ticket's node, and tell the ticket how that ended.
   *
   * @param ifRiakRefuses asked when Riak's own limits reject it; null means relaying that error
   */
  record Admit(Ticket ticket, Supplier<@Nullable Slice> ifRiakRefuses) implements Verdict {}

  /** Hand it to the slicer. */
  record Slice(Scan scan, Slicer.Client client) implements Verdict {}

  /** Answer with this, in the request's encoding. It has been counted and logged. */
  record Refuse(RiakError error) implements Verdict {}

  /** Answer with Riak's own denial of permission, which it sends in protobuf only. */
  record Forbid(RiakError error) implements Verdict {}
}
