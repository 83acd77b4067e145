package levee.testbed.packets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import levee.protocol.wire.Frames;
import levee.testbed.client.Reply;
import levee.testbed.process.Addresses;

/**
 * A node as Levee sees it: a stand-in behind a script, which can answer in its place, delay or
 * break the connection. Several taps on one stand-in make a cluster.
 */
public final class Tap implements AutoCloseable {
  /** What to do in place of passing a request on. */
  public interface Action {
    void run(Visit visit) throws Exception;
  }

  /** One request, on the connection from Levee that carried it. */
  public record Visit(ByteBuf request, Connection connection) {
    int code() {
      return Frames.code(request);
    }

    public boolean mentions(String text) {
      return request.toString(ISO_8859_1).contains(text);
    }

    /** Of any filter. */
    public boolean isProbe() {
      return mentions("SELECT COUNT(*)")
          && (mentions(" IS NULL") || mentions(" OR ") || mentions("\" != "));
    }

    Wire levee() {
      return connection.levee;
    }

    /** Runs the request on the stand-in, without answering Levee. */
    Reply run() throws IOException {
      return connection.node.ask(request);
    }

    public void pass() throws IOException {
      levee().send(run().frame());
    }
  }

  public static final class Connection {
    private final Wire node;
    private volatile Wire levee;
    private volatile boolean ended;

    private Connection(Wire levee, Wire node) {
      this.levee = levee;
      this.node = node;
    }

    /** Goes on over another socket, as after a TLS handshake. */
    void switchTo(Socket socket) throws IOException {
      levee = new Wire(socket);
    }

    boolean ended() {
      return ended;
    }
  }

  private record Rule(Predicate<Visit> when, Action action) {}

  private final InetSocketAddress address;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final List<Visit> visits = new CopyOnWriteArrayList<>();
  private final List<Connection> connections = new CopyOnWriteArrayList<>();
  private volatile InetSocketAddress standIn;
  private volatile ServerSocket listener;

  public Tap(InetSocketAddress standIn) throws IOException {
    this.standIn = standIn;
    listen(Addresses.loopback(0));
    this.address = (InetSocketAddress) listener.getLocalSocketAddress();
  }

  public InetSocketAddress address() {
    return address;
  }

  /** The latest rule that matches is followed. */
  public void on(Predicate<Visit> when, Action action) {
    rules.add(0, new Rule(when, action));
  }

  void once(Predicate<Visit> when, Action action) {
    on(first(when), action);
  }

  /** Matches once only, however many taps share it. */
  static Predicate<Visit> first(Predicate<Visit> when) {
    AtomicBoolean used = new AtomicBoolean();
    return visit -> when.test(visit) && !used.getAndSet(true);
  }

  List<Visit> visits(Predicate<Visit> which) {
    return visits.stream().filter(which).toList();
  }

  int connections() {
    return connections.size();
  }

  /** Resets every connection and accepts no more, as a killed node does. */
  public void kill() throws IOException {
    listener.close();
    for (Connection connection : connections) {
      try {
        connection.levee.reset();
      } catch (IOException alreadyClosed) {
        connection.ended = true;
      }
    }
  }

  /** Comes back before another stand-in, as an upgraded node does. */
  void reviveAs(InetSocketAddress other) throws IOException {
    standIn = other;
    revive();
  }

  void revive() throws IOException {
    listen(address);
  }

  private void listen(InetSocketAddress at) throws IOException {
    ServerSocket socket = new ServerSocket();
    socket.setReuseAddress(true);
    socket.bind(at, 512);
    listener = socket;
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Connection connection = new Connection(new Wire(socket.accept()), Wire.to(standIn));
                connections.add(connection);
                if (socket.isClosed()) {
                  connection.levee.reset();
                }
                var unusedToo = threads.submit(() -> serve(connection));
              }
            });
  }

  private Void serve(Connection connection) throws Exception {
    try {
      while (true) {
        Visit visit = new Visit(connection.levee.receive().frame(), connection);
        visits.add(visit);
        Action action = Visit::pass;
        for (Rule rule : rules) {
          if (rule.when().test(visit)) {
            action = rule.action();
            break;
          }
        }
        action.run(visit);
      }
    } finally {
      connection.ended = true;
      connection.node.close();
      connection.levee.close();
    }
  }

  @Override
  public void close() throws IOException {
    kill();
    threads.shutdownNow();
  }
}
