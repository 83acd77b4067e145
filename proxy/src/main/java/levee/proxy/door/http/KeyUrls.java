package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Puts Levee in place of the node in a list of URLs, one a line, that comes cut anywhere. */
final class KeyUrls {
  private static final String SCHEME = "http://";

  /** The values of {@link #matched} while the node's address is passed over, and after that. */
  private static final int IN_ADDRESS = SCHEME.length();

  private static final int IN_REST = -1;

  private final String origin;

  /** How much of the scheme the line has begun with. Those bytes are held back. */
  private int matched;

  /** The origin is a scheme and an address, such as {@code http://levee:8098}. */
  KeyUrls(String origin) {
    this.origin = origin;
  }

  /** Reads the bytes without moving them. The result is on the heap. */
  ByteBuf rewrite(ByteBuf bytes) {
    ByteBuf out = Unpooled.buffer(bytes.readableBytes());
    for (int at = bytes.readerIndex(); at < bytes.writerIndex(); at++) {
      byte next = bytes.getByte(at);
      if (matched == IN_ADDRESS) {
        if (next != '/') {
          continue;
        }
        out.writeCharSequence(origin, ISO_8859_1);
      } else if (matched != IN_REST) {
        if (next == SCHEME.charAt(matched)) {
          matched++;
          continue;
        }
        out.writeCharSequence(SCHEME.substring(0, matched), ISO_8859_1);
      }
      out.writeByte(next);
      matched = next == '\n' ? 0 : IN_REST;
    }
    return out;
  }
}
