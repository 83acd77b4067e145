package levee.protocol.result;

import levee.protocol.wire.Encoding;

/** The form in which a client gets a result. */
public sealed interface ReplyFormat {
  /** A frame of the protocol buffers port. */
  record Frame(Encoding encoding) implements ReplyFormat {}

  /**
   * The body of an HTTP reply.
   *
   * @param heading for a result without rows, whose columns a node's frame leaves out
   */
  record Json(Heading heading) implements ReplyFormat {}
}
