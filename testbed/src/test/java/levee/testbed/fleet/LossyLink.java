package levee.testbed.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import levee.testbed.process.Addresses;

/** A loopback proxy before Redis that loses replies, and can deliver old requests again. */
final class LossyLink implements AutoCloseable {
  private final InetSocketAddress redis;
  private final ServerSocket server = new ServerSocket();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger lost = new AtomicInteger();
  private volatile boolean losingFirstTries;
  private volatile boolean silent;

  LossyLink(InetSocketAddress redis) throws IOException {
    this.redis = redis;
    server.bind(Addresses.loopback(0));
    threads.execute(this::accept);
  }

  String url() {
    return "redis://" + Addresses.format(Addresses.loopback(server.getLocalPort()));
  }

  /** Each connection carries one reply. Redis acts on its second request, and then it breaks. */
  void loseEveryOtherReply() {
    losingFirstTries = true;
  }

  /** Requests still arrive, and connections stay open. */
  void loseAllReplies(boolean lose) {
    silent = lose;
  }

  int lostReplies() {
    return lost.get();
  }

  /** Sends Redis each exchange so far once more, the last first. Returns how many it ran. */
  int replayBackwards() throws IOException {
    List<String> past = requests.stream().filter(text -> text.contains("EVALSHA")).toList();
    int ran = 0;
    for (int i = past.size() - 1; i >= 0; i--) {
      try (var socket = new Socket(redis.getAddress(), redis.getPort())) {
        socket.setSoTimeout(10_000);
        socket.getOutputStream().write(past.get(i).getBytes(ISO_8859_1));
        ran += socket.getInputStream().read() == '*' ? 1 : 0;
      }
    }
    return ran;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = server.accept();
        Socket upstream = new Socket(redis.getAddress(), redis.getPort());
        sockets.addAll(List.of(client, upstream));
        AtomicBoolean used = new AtomicBoolean();
        threads.execute(() -> pump(client, upstream, requests::add));
        threads.execute(() -> pump(upstream, client, reply -> passes(used, upstream)));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private boolean passes(AtomicBoolean used, Socket upstream) {
    if (used.getAndSet(true) && losingFirstTries) {
      lost.incrementAndGet();
      close(upstream);
      return false;
    }
    return !silent;
  }

  /** Messages are small and one at a time, so on loopback each read is a whole one. */
  private static void pump(Socket from, Socket to, Predicate<String> passes) {
    byte[] buffer = new byte[65_536];
    try (from;
        to) {
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        if (passes.test(new String(buffer, 0, length, ISO_8859_1))) {
          to.getOutputStream().write(buffer, 0, length);
        }
      }
    } catch (IOException broken) {
      // Both ends are closed, which is how the fault reaches them.
    }
  }

  private static void close(Socket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    sockets.forEach(LossyLink::close);
    threads.shutdownNow();
  }
}
