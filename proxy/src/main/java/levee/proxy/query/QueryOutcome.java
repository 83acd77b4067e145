package levee.proxy.query;

import levee.protocol.wire.RiakError;
import levee.proxy.execute.Destination;
import levee.proxy.plan.Refusal;
import org.jspecify.annotations.Nullable;

/** How a statement ended, for its door to render. */
public sealed interface QueryOutcome {
  /**
   * The result, or Riak's own error, has gone to the sink.
   *
   * @param table empty unless it was a SELECT
   */
  record Answered(String table) implements QueryOutcome {}

  /** It has been counted, and logged under this id. */
  record Refused(Refusal refusal, String id) implements QueryOutcome {}

  /** Riak's own denial of permission. */
  record Forbidden(RiakError error, String table) implements QueryOutcome {}

  /**
   * A statement that came over HTTP and scans nothing. Its door is to pass it to a node's HTTP
   * port.
   *
   * @param read null if Levee would have refused it, but only observes
   */
  record PassOn(ReadStatement.@Nullable Relayed read, Destination destination)
      implements QueryOutcome {}
}
