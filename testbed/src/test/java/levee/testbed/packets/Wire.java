package levee.testbed.packets;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;

/** One end of a connection, with control over how bytes are cut and how it ends. */
final class Wire implements AutoCloseable {
  private static final int READ_TIMEOUT_MS = 60_000;

  private final Socket socket;
  private final FrameSocket frames;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    this.frames = new FrameSocket(socket);
  }

  static Wire to(InetSocketAddress address) throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    socket.setSoTimeout(READ_TIMEOUT_MS);
    return new Wire(socket);
  }

  Socket socket() {
    return socket;
  }

  /** All in one write. */
  void send(ByteBuf... bytes) throws IOException {
    frames.write(Unpooled.copiedBuffer(bytes));
  }

  /** In pieces cut at random, the first few of them inside the header. */
  void sendCut(ByteBuf bytes, Random random) throws IOException {
    for (ByteBuf rest = bytes.duplicate(); rest.isReadable(); ) {
      int longest = rest.readerIndex() < 6 ? 3 : Math.max(8, bytes.readableBytes() / 4);
      frames.write(rest.readSlice(Math.min(rest.readableBytes(), 1 + random.nextInt(longest))));
      // Gives the other end a chance to read the piece alone.
      LockSupport.parkNanos(20_000);
    }
  }

  Reply receive() throws IOException {
    return new Reply(frames.read());
  }

  Reply ask(ByteBuf frame) throws IOException {
    send(frame);
    return receive();
  }

  /** Waits for the other end to act, and says whether it closed without sending anything more. */
  boolean endsHere() throws IOException {
    try {
      frames.read();
      return false;
    } catch (SocketException reset) {
      return true;
    } catch (IOException e) {
      if (e.getCause() instanceof EOFException) {
        return true;
      }
      throw e;
    }
  }

  void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
