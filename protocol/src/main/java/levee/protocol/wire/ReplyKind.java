package levee.protocol.wire;

/** How a request's reply ends. The reply alone does not say: most carry no {@code done} field. */
public enum ReplyKind {
  /** One frame. */
  SINGLE,
  /** One frame, even if the query asked for a stream; its rows are counted. */
  QUERY,
  /** Frames up to one marked done, or an error. Riak takes no other request meanwhile. */
  STREAM
}
