package levee.testbed.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import levee.protocol.wire.Frames;

/** Whole frames over a blocking socket, from either end. */
public final class FrameSocket implements AutoCloseable {
  /** Its buffers are plain arrays, as are the frames read here: none needs releasing. */
  public static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);

  private static final int MAX_FRAME_BYTES = 1 << 30;

  private final Socket socket;
  private final DataInputStream in;

  public FrameSocket(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public ByteBuf read() throws IOException {
    try {
      int length = in.readInt();
      if (length <= 0 || length > MAX_FRAME_BYTES) {
        throw new IOException("a frame claims a length of " + length);
      }
      byte[] frame = new byte[Frames.LENGTH_BYTES + length];
      in.readFully(frame, Frames.LENGTH_BYTES, length);
      return Unpooled.wrappedBuffer(frame).setInt(0, length);
    } catch (EOFException e) {
      throw new IOException("the connection was closed", e);
    }
  }

  public void write(ByteBuf bytes) throws IOException {
    bytes.getBytes(bytes.readerIndex(), socket.getOutputStream(), bytes.readableBytes());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
