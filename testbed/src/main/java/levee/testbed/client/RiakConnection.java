package levee.testbed.client;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.QueryFrames;

/** One connection to a node or to Levee. Riak's errors are replies; only I/O failures throw. */
public final class RiakConnection implements AutoCloseable {
  /** Longer than a node with raised limits works on a query. */
  private static final Duration READ_TIMEOUT = Duration.ofMinutes(3);

  /** Puts a layer, such as TLS, on a connected socket. */
  @FunctionalInterface
  public interface Layer {
    Socket over(Socket plain) throws IOException;
  }

  private final Socket raw = new Socket();
  private FrameSocket socket;

  public RiakConnection(InetSocketAddress address) throws IOException {
    this(address, READ_TIMEOUT);
  }

  public RiakConnection(InetSocketAddress address, Duration readTimeout) throws IOException {
    try {
      raw.setSoTimeout(Math.toIntExact(readTimeout.toMillis()));
      raw.connect(address, raw.getSoTimeout());
      socket = new FrameSocket(raw);
    } catch (IOException e) {
      raw.close();
      throw new IOException("cannot connect to " + address + ": " + e.getMessage(), e);
    }
  }

  /**
   * Sends bytes, without releasing them. {@link FrameSocket#HEAP} makes ones that need no release.
   */
  public void send(ByteBuf frames) throws IOException {
    socket.write(frames);
  }

  /** Later frames go through this layer. */
  public void wrap(Layer layer) throws IOException {
    socket = new FrameSocket(layer.over(raw));
  }

  public Reply receive() throws IOException {
    return new Reply(socket.read());
  }

  public Reply exchange(ByteBuf frame) throws IOException {
    send(frame);
    return receive();
  }

  public Reply ping() throws IOException {
    return exchange(Frames.empty(HEAP, MessageCode.PING));
  }

  public Reply query(Encoding encoding, String sql) throws IOException {
    return exchange(QueryFrames.query(HEAP, encoding, ByteString.copyFromUtf8(sql)));
  }

  /** Writes rows in one TTB put. */
  public Reply put(String table, List<List<Value>> rows) throws IOException {
    return exchange(Puts.ttb(table, rows));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
