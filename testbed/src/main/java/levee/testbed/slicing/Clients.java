package levee.testbed.slicing;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import levee.testbed.slicing.Client.Try;

/** Clients that are all connected before any of them asks. */
final class Clients implements AutoCloseable {
  /** What one client does. */
  interface Work {
    List<Try> by(Client client) throws InterruptedException;
  }

  private final List<Client> all = new ArrayList<>();

  Clients(InetSocketAddress server, int count) throws IOException {
    try {
      while (all.size() < count) {
        all.add(new Client(server));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  Client get(int index) {
    return all.get(index);
  }

  /** Starts all at the same moment, and returns when the last has finished. */
  List<Try> together(Work work) throws IOException, InterruptedException {
    var start = new CyclicBarrier(all.size());
    List<Callable<List<Try>>> tasks = new ArrayList<>();
    for (Client client : all) {
      tasks.add(
          () -> {
            start.await();
            return work.by(client);
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(all.size());
    try {
      List<Try> tries = new ArrayList<>();
      for (Future<List<Try>> task : threads.invokeAll(tasks)) {
        tries.addAll(task.get());
      }
      return tries;
    } catch (ExecutionException e) {
      throw new IOException("a client failed: " + e.getCause(), e);
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public void close() throws IOException {
    for (Client client : all) {
      client.close();
    }
  }
}
