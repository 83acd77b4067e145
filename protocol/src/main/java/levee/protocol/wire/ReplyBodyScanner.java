package levee.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Picks a few facts out of one reply frame's body as it goes by, in pieces cut anywhere. */
abstract sealed class ReplyBodyScanner permits ProtobufBodyScanner, TtbBodyScanner {
  private static final int MAX_TEXT_BYTES = 16 * 1024;
  private static final byte[] NO_TEXT = {};

  private byte[] text = NO_TEXT;

  /** Takes the body's next bytes, from {@code at} up to {@code end}. */
  abstract void accept(ByteBuf chunk, int at, int end);

  /** Whether the body could end here. */
  abstract boolean whole();

  abstract long rows();

  abstract @Nullable RiakError error();

  /** Whether this is the last frame of a stream. */
  abstract boolean endsStream();

  /** Keeps these bytes as text, up to a bound: a stack trace can quote a whole request. */
  final void keepText(ByteBuf chunk, int at, int length) {
    int held = text.length;
    int kept = Math.min(length, MAX_TEXT_BYTES - held);
    if (kept > 0) {
      text = Arrays.copyOf(text, held + kept);
      chunk.getBytes(at, text, held, kept);
    }
  }

  final String text() {
    return new String(text, UTF_8);
  }

  final void dropText() {
    text = NO_TEXT;
  }
}
