package levee.testbed.slicing;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;

/**
 * Stands before a node and changes its replies, but for probes'. After one that is cut short, it
 * hangs up.
 */
final class Meddler implements AutoCloseable {
  @FunctionalInterface
  interface Script {
    /** What to send in place of the reply to the query with this number, counted from 1. */
    ByteBuf instead(int request, Reply reply);
  }

  final AtomicInteger requests = new AtomicInteger();
  volatile Script script = (request, reply) -> reply.frame();

  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final InetSocketAddress node;

  Meddler(InetSocketAddress node) throws IOException {
    this.node = node;
    threads.execute(this::serve);
  }

  InetSocketAddress address() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  private void serve() {
    try (Socket socket = listener.accept();
        RiakConnection upstream = new RiakConnection(node)) {
      threads.execute(this::serve);
      FrameSocket client = new FrameSocket(socket);
      boolean whole = true;
      while (whole) {
        ByteBuf request = client.read();
        boolean probe =
            request
                .toString(StandardCharsets.ISO_8859_1)
                .matches("(?s).*SELECT COUNT\\(\\*\\) FROM .*\"time\" IS NULL.*");
        Reply reply = upstream.exchange(request);
        ByteBuf sent = probe ? reply.frame() : script.instead(requests.incrementAndGet(), reply);
        whole = sent.readableBytes() > 4 && sent.getInt(0) == sent.readableBytes() - 4;
        client.write(sent);
      }
    } catch (IOException closed) {
      // Levee or the test has hung up.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
