package levee.protocol.wire;

import com.google.protobuf.MessageLite;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;

/** The envelope of every message: a 4-byte length, which counts the code and the body after it. */
public final class Frames {
  public static final int LENGTH_BYTES = 4;
  public static final int HEADER_BYTES = LENGTH_BYTES + 1;

  private Frames() {}

  public static int code(ByteBuf frame) {
    return frame.getUnsignedByte(frame.readerIndex() + LENGTH_BYTES);
  }

  /** A view of the body, for a protobuf parser. */
  public static ByteBuffer body(ByteBuf frame) {
    return frame.nioBuffer(bodyStart(frame), frame.readableBytes() - HEADER_BYTES);
  }

  /** A reader at the start of a TTB frame's term. */
  public static TermReader terms(ByteBuf frame, int maxInflatedBytes) {
    return TermReader.open(frame, bodyStart(frame), frame.writerIndex(), maxInflatedBytes);
  }

  static FieldReader fields(ByteBuf frame) {
    return new FieldReader(frame, bodyStart(frame), frame.writerIndex());
  }

  private static int bodyStart(ByteBuf frame) {
    return frame.readerIndex() + HEADER_BYTES;
  }

  /** A frame with no body, such as a ping. */
  public static ByteBuf empty(ByteBufAllocator allocator, int code) {
    return allocator.buffer(HEADER_BYTES).writeInt(1).writeByte(code);
  }

  public static ByteBuf protobuf(ByteBufAllocator allocator, int code, MessageLite message) {
    byte[] body = message.toByteArray();
    ByteBuf frame = allocator.buffer(HEADER_BYTES + body.length);
    return frame.writeInt(1 + body.length).writeByte(code).writeBytes(body);
  }

  /** A TTB frame of the one term that {@code body} writes. */
  public static ByteBuf ttb(ByteBufAllocator allocator, Consumer<TermWriter> body) {
    ByteBuf frame = allocator.buffer().writeInt(0).writeByte(MessageCode.TTB);
    try {
      body.accept(new TermWriter(frame).version());
    } catch (RuntimeException e) {
      frame.release();
      throw e;
    }
    return frame.setInt(0, frame.writerIndex() - LENGTH_BYTES);
  }
}
