package levee.testbed.packets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;

/** A node's HTTP port that gives the replies it is told to, in turn, and then 200s. */
final class ScriptedHttpNode implements AutoCloseable {
  /** In place of a reply. */
  static final String HANG_UP = "";

  record Seen(int connection, String head, String body) {}

  final Queue<String> script = new ConcurrentLinkedQueue<>();
  final List<Seen> seen = new CopyOnWriteArrayList<>();

  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ScriptedHttpNode(ServerSocketFactory sockets) throws IOException {
    listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    var unused = threads.submit(this::accept);
  }

  static String reply(int status, String body) {
    return "HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s".formatted(status, body.length(), body);
  }

  String port() {
    return String.valueOf(listener.getLocalPort());
  }

  private Void accept() throws IOException {
    for (int count = 0; !listener.isClosed(); count++) {
      Socket socket = listener.accept();
      int connection = count;
      var unused = threads.submit(() -> serve(socket, connection));
    }
    return null;
  }

  /** A reply that says "Connection: close" is the connection's last. */
  private Void serve(Socket socket, int connection) throws IOException {
    try (socket) {
      InputStream in = socket.getInputStream();
      StringBuilder head = new StringBuilder();
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (head.append((char) next).indexOf("\r\n\r\n") >= 0) {
          Matcher length = Pattern.compile("(?i)content-length: (\\d+)").matcher(head);
          byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
          seen.add(new Seen(connection, head.toString(), new String(body, UTF_8)));
          head.setLength(0);
          String reply = Objects.requireNonNullElse(script.poll(), reply(200, "OK"));
          socket.getOutputStream().write(reply.getBytes(UTF_8));
          if (reply.equals(HANG_UP) || reply.contains("Connection: close")) {
            break;
          }
        }
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
