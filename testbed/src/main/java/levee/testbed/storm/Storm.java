package levee.testbed.storm;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import levee.testbed.process.TestNode;

/** Runs the clients for a fixed time, watches the node, and then waits for recovery. */
final class Storm {
  /**
   * @param think the mean pause between a client's queries
   * @param largeShare the part of queries that are large
   * @param patience how long after the storm recovery may take
   */
  record Plan(
      int clients,
      Duration length,
      Duration think,
      double largeShare,
      Duration patience,
      long seed) {}

  /** An unguarded node that nothing kills at its cap must not take the machine's memory. */
  private static final int GIVE_UP_AT_HEADROOMS = 4;

  private static final long WATCH_MS = 100;
  private static final long PROBE_MS = 500;

  private final Plan plan;
  private final Queries queries;
  private final TestNode node;
  private final List<StormClient.Target> fronts;
  private final CountDownLatch over = new CountDownLatch(1);
  private final long startNanos = System.nanoTime();

  private Storm(Plan plan, Queries queries, TestNode node, List<StormClient.Target> fronts) {
    this.plan = plan;
    this.queries = queries;
    this.node = node;
    this.fronts = fronts;
  }

  /**
   * Clients are spread over the {@code fronts}, which stand before the node. Its cap must be set.
   */
  static StormReport run(Plan plan, Queries queries, TestNode node, List<StormClient.Target> fronts)
      throws IOException, InterruptedException {
    return new Storm(plan, queries, node, fronts).run();
  }

  private StormReport run() throws IOException, InterruptedException {
    long restBytes = node.resetPeak();
    long headroomBytes = node.capBytes() - restBytes;
    int crashesBefore = node.crashes();
    var random = new SplittableRandom(plan.seed());
    List<Attempt> attempts = new ArrayList<>();
    Duration lasted;
    ExecutorService threads = Executors.newFixedThreadPool(plan.clients());
    try {
      List<Future<List<Attempt>>> clients = new ArrayList<>();
      for (int i = 0; i < plan.clients(); i++) {
        SplittableRandom own = random.split();
        StormClient.Target front = fronts.get(i % fronts.size());
        clients.add(threads.submit(() -> client(front, own)));
      }
      watch(restBytes + GIVE_UP_AT_HEADROOMS * headroomBytes);
      lasted = elapsed();
      over.countDown();
      for (Future<List<Attempt>> client : clients) {
        attempts.addAll(client.get());
      }
    } catch (ExecutionException e) {
      throw new IOException("a client failed: " + e.getCause(), e);
    } finally {
      threads.shutdownNow();
    }
    long peakBytes = node.peakBytes() - restBytes;
    Optional<Duration> recovery = awaitRecovery(lasted);
    return new StormReport(
        lasted, headroomBytes, peakBytes, node.crashes() - crashesBefore, attempts, recovery);
  }

  private List<Attempt> client(StormClient.Target front, SplittableRandom random)
      throws IOException, InterruptedException {
    List<Attempt> attempts = new ArrayList<>();
    try (var client = new StormClient(front, startNanos)) {
      while (!over.await(
          (long) (random.nextExponential() * (double) plan.think().toNanos()), NANOSECONDS)) {
        boolean large = random.nextDouble() < plan.largeShare();
        attempts.add(client.ask(large ? queries.large(random) : queries.small(random)));
      }
    }
    return attempts;
  }

  /** Returns when the storm should end, restarting the node whenever it dies. */
  private void watch(long giveUpBytes) throws IOException, InterruptedException {
    while (elapsed().compareTo(plan.length()) < 0 && node.peakBytes() < giveUpBytes) {
      if (!node.alive()) {
        node.restart();
      }
      MILLISECONDS.sleep(WATCH_MS);
    }
  }

  private Optional<Duration> awaitRecovery(Duration stormEnd)
      throws IOException, InterruptedException {
    try (var client = new StormClient(fronts.get(0), startNanos)) {
      while (elapsed().minus(stormEnd).compareTo(plan.patience()) < 0) {
        if (!node.alive()) {
          node.restart();
        }
        Attempt probe = client.ask(queries.probe());
        if (probe.outcome() == Attempt.Outcome.ANSWERED) {
          return Optional.of(probe.endedAt().minus(stormEnd));
        }
        MILLISECONDS.sleep(PROBE_MS);
      }
    }
    return Optional.empty();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
