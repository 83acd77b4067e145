package levee.protocol.wire;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Finds where one reply ends, and what it held, as its bytes go by in chunks cut anywhere. It
 * copies nothing but an error's text.
 */
public final class ReplyScanner {
  private final ReplyKind kind;

  private int headerBytesSeen;

  /** The frame's length while its header is read, and then what is left of its body. */
  private long bytesLeft;

  private @Nullable ReplyBodyScanner bodyScanner;
  private long bytes;
  private boolean complete;

  public ReplyScanner(ReplyKind kind) {
    this.kind = kind;
  }

  /**
   * Takes the next chunk, without moving it.
   *
   * @return how many of its readable bytes belong to this reply: all, unless the reply ends inside
   * @throws MalformedFrameException if the bytes cannot be a reply of this kind
   */
  public int scan(ByteBuf chunk) {
    int at = chunk.readerIndex();
    int end = chunk.writerIndex();
    while (at < end && !complete) {
      if (headerBytesSeen < Frames.HEADER_BYTES) {
        onHeaderByte(chunk.getUnsignedByte(at++));
      } else {
        int passed = (int) Math.min(bytesLeft, end - at);
        if (bodyScanner != null) {
          bodyScanner.accept(chunk, at, at + passed);
        }
        at += passed;
        bytesLeft -= passed;
      }
      if (headerBytesSeen == Frames.HEADER_BYTES && bytesLeft == 0) {
        onFrameEnd();
      }
    }
    int taken = at - chunk.readerIndex();
    bytes += taken;
    return taken;
  }

  private void onHeaderByte(int value) {
    if (++headerBytesSeen == Frames.HEADER_BYTES) {
      bytesLeft--;
      bodyScanner = scannerFor(value);
      return;
    }
    bytesLeft = bytesLeft << 8 | value;
    if (headerBytesSeen == Frames.LENGTH_BYTES && bytesLeft == 0) {
      throw new MalformedFrameException("a reply frame has no message code");
    }
  }

  private @Nullable ReplyBodyScanner scannerFor(int code) {
    if (code == MessageCode.TTB) {
      return new TtbBodyScanner();
    }
    if (code != MessageCode.ERROR && kind == ReplyKind.SINGLE) {
      return null;
    }
    if (code != MessageCode.ERROR
        && (kind == ReplyKind.QUERY) != (code == MessageCode.TS_QUERY_REPLY)) {
      throw new MalformedFrameException("unexpected reply code " + code);
    }
    return new ProtobufBodyScanner(code);
  }

  private void onFrameEnd() {
    if (bodyScanner != null && !bodyScanner.whole()) {
      throw new MalformedFrameException("a reply frame ends inside a value");
    }
    headerBytesSeen = 0;
    complete = bodyScanner == null || kind != ReplyKind.STREAM || bodyScanner.endsStream();
  }

  public boolean complete() {
    return complete;
  }

  /** Whether the bytes so far are whole frames, so that an error frame could follow them. */
  public boolean betweenFrames() {
    return headerBytesSeen == 0;
  }

  /** What the reply held; final once it is {@link #complete}. */
  public ReplySummary summary() {
    return bodyScanner == null
        ? new ReplySummary(null, 0, bytes)
        : new ReplySummary(bodyScanner.error(), bodyScanner.rows(), bytes);
  }
}
