package levee.testbed.standin;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import levee.testbed.client.FrameSocket;
import levee.testbed.standin.memory.ResidentMemory;

/** One life of the node, from its start to its death. Like Riak, it has a thread per connection. */
final class Server {
  private static final int BACKLOG = 1024;

  private final ServerSocket listener = new ServerSocket();
  private final Thread acceptor = new Thread(this::accept, "standin-accept");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = new HashSet<>();
  private final ResidentMemory memory = new ResidentMemory(System::nanoTime);
  private final Machine machine;
  private final QueryWorkers workers;
  private final HttpServer http;

  /** A query's reply is sent only if the node {@code survives} its peak. */
  Server(
      InetSocketAddress address,
      InetSocketAddress httpAddress,
      Machine machine,
      BooleanSupplier survives)
      throws IOException {
    this.machine = machine;
    workers = new QueryWorkers(machine, memory, survives);
    listener.setReuseAddress(true);
    try {
      listener.bind(address, BACKLOG);
    } catch (IOException e) {
      listener.close();
      throw new IOException("cannot listen on " + address + ": " + e.getMessage(), e);
    }
    try {
      http = HttpServer.create(httpAddress, BACKLOG);
    } catch (IOException e) {
      listener.close();
      throw new IOException("cannot listen on " + httpAddress + ": " + e.getMessage(), e);
    }
    http.setExecutor(threads);
    http.createContext("/", this::serve);
    http.start();
    acceptor.start();
  }

  InetSocketAddress address() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  InetSocketAddress httpAddress() {
    return http.getAddress();
  }

  ResidentMemory memory() {
    return memory;
  }

  private void accept() {
    try {
      while (true) {
        adopt(listener.accept());
      }
    } catch (IOException closed) {
      close();
    }
  }

  private synchronized void adopt(Socket socket) throws IOException {
    if (listener.isClosed()) {
      socket.close();
    } else {
      sockets.add(socket);
      threads.execute(() -> serve(socket));
    }
  }

  private void serve(Socket socket) {
    var mailbox = new Mailbox();
    memory.connect(mailbox);
    try (var frames = new FrameSocket(socket)) {
      var local = (InetSocketAddress) socket.getLocalSocketAddress();
      new Session(frames, machine, new Statements(machine, workers, mailbox), local).serve();
    } catch (IOException | InterruptedException over) {
      // The client left or the node died. Neither is news to anyone.
    } finally {
      memory.disconnect(mailbox);
      synchronized (this) {
        sockets.remove(socket);
      }
    }
  }

  /** Unlike Riak, keeps nothing for an HTTP connection between its requests. */
  private void serve(HttpExchange exchange) throws IOException {
    var mailbox = new Mailbox();
    memory.connect(mailbox);
    try (exchange) {
      new HttpRequests(exchange, machine, new Statements(machine, workers, mailbox)).answer();
    } catch (InterruptedException died) {
      Thread.currentThread().interrupt();
    } finally {
      memory.disconnect(mailbox);
    }
  }

  synchronized void close() {
    if (!listener.isClosed()) {
      http.stop(0);
    }
    close(listener);
    sockets.forEach(Server::close);
    threads.shutdownNow();
    workers.close();
  }

  /** A closed port stays bound until the thread that was accepting on it wakes. */
  void awaitPortFree() throws InterruptedException {
    acceptor.join();
  }

  private static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
