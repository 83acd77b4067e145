package levee.protocol.wire;

import org.jspecify.annotations.Nullable;

/**
 * What a reply held.
 *
 * @param error its error, with the text cut to 16 kB
 * @param rows the rows of a query's reply; otherwise 0
 * @param bytes its size on the wire
 */
public record ReplySummary(@Nullable RiakError error, long rows, long bytes) {
  /** Whether Riak gave up waiting: the query runs on, and the connection must not be used again. */
  public boolean timedOut() {
    return error != null && error.code() == RiakError.TIMEOUT;
  }
}
