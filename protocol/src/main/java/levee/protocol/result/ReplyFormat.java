package levee.protocol.result;

import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;

/** The form in which a client gets a result. */
public sealed interface ReplyFormat {
  /** The version whose bytes it has. */
  RiakVersion version();

  /** A frame of the protocol buffers port. */
  record Frame(RiakVersion version, Encoding encoding) implements ReplyFormat {}

  /**
   * The body of an HTTP reply.
   *
   * @param heading for a result without rows, whose columns a node's frame leaves out
   */
  record Json(RiakVersion version, Heading heading) implements ReplyFormat {}
}
