package levee.proxy.fleet;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLSocketFactory;
import levee.model.ledger.Admission;
import levee.model.ledger.PeerView;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import levee.proxy.fleet.FleetMembership.State;
import levee.proxy.metrics.Metrics;

/**
 * Keeps one admission in step with the shared ledger.
 *
 * <p>One thread decides, and a second talks to Redis. No socket timeout bounds a name lookup or a
 * reply that trickles in, and the claims that wait for an exchange must be let go all the same.
 */
public final class Fleet implements AutoCloseable {
  /** How often an instance with a queue looks for room that the others have freed. */
  private static final long BUSY_POLL_NANOS = Duration.ofMillis(20).toNanos();

  private static final long IDLE_POLL_NANOS = Duration.ofMillis(200).toNanos();

  private final FleetSettings settings;
  private final Admission admission;
  private final LongSupplier clock;
  private final NodeNames nodes;
  private final RedisLedger redis;
  private final UnsyncedReservations journal;
  private final FleetMembership standing;
  private final FleetReport report;
  private final long idleNanos;
  private final DefaultThreadFactory threads = new DefaultThreadFactory("levee-fleet", true);
  private final ExecutorService talker = Executors.newSingleThreadExecutor(threads);
  private final Thread decider = threads.newThread(this::run);
  private long cursor;

  private Fleet(
      FleetSettings settings,
      List<HostPort> addresses,
      Admission admission,
      Metrics metrics,
      LongSupplier clock)
      throws IOException {
    this.settings = settings;
    this.admission = admission;
    this.clock = clock;
    nodes = new NodeNames(addresses);
    redis = new RedisLedger(settings);
    journal = new UnsyncedReservations(nodes, redis::newToken);
    standing = new FleetMembership(nodes, settings.instances, settings.lease, clock.getAsLong());
    report = new FleetReport(settings.url, standing, nodes, metrics);
    idleNanos = Math.min(IDLE_POLL_NANOS, settings.lease.toNanos() / 10);
  }

  /**
   * Call it before the first claim. It does not wait for Redis: until that answers, the instance
   * keeps to its share.
   *
   * @param nodes in the admission's order
   */
  public static Fleet join(
      FleetSettings settings,
      List<HostPort> nodes,
      Admission admission,
      Metrics metrics,
      LongSupplier nanoClock)
      throws IOException {
    Fleet fleet = new Fleet(settings, nodes, admission, metrics, nanoClock);
    admission.onPeers(fleet.standing.onNoReply(nanoClock.getAsLong()));
    admission.share(fleet.journal);
    fleet.decider.start();
    return fleet;
  }

  /** Checks that Redis can be used, and joins nothing. The failure's message names the cause. */
  public static void probe(FleetSettings settings) throws IOException {
    try (var redis = new RedisLedger(settings)) {
      redis.probe();
    }
  }

  /** Call it once admission has the nodes, and before any that is new is sent a query. */
  public void setNodes(NodeNumbers changed) {
    nodes.set(changed);
  }

  /** For the next connection to Redis. Empty stands for the JVM's defaults. */
  public void useTls(Optional<SSLSocketFactory> tls) {
    redis.useTls(tls);
  }

  private void run() {
    try {
      while (!Thread.interrupted()) {
        try {
          exchange();
        } catch (RuntimeException e) {
          report.onNoReply("it holds an entry that Levee cannot use: " + e, goAlone());
        }
        pause();
      }
    } catch (InterruptedException closing) {
      // The thread's work is over.
    } finally {
      goAlone();
    }
  }

  private void exchange() throws InterruptedException {
    UnsyncedReservations.Page page = journal.page();
    PeerView.Demand demand = admission.demand();
    var member =
        new LedgerEntry.Member(
            MICROSECONDS.convert(settings.lease),
            page.recording(),
            demand.waiting(),
            nodes.byName(demand.smallLingeringBytes()));
    var exchange = new LedgerSync(member, page.held(), page.settled(), cursor);
    long startNanos = clock.getAsLong();
    Future<LedgerSync.Reply> call = talker.submit(() -> sendWithOneRetry(exchange));
    try {
      // Nobody waits for an instance that is alone, and so calls never pile up behind a stuck one.
      LedgerSync.Reply reply =
          page.recording() ? call.get(patienceNanos(), NANOSECONDS) : call.get();
      long now = clock.getAsLong();
      PeerView view = standing.onReply(reply, now);
      admission.onPeers(view);
      cursor = reply.cursor();
      report.onReply(reply, view, now - startNanos);
      journal.onRecorded(page);
    } catch (TimeoutException e) {
      report.onNoReply("no reply in " + NANOSECONDS.toMillis(patienceNanos()) + " ms", goAlone());
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      report.onNoReply(String.valueOf(cause.getMessage()), goAlone());
    }
  }

  private long patienceNanos() {
    return 2 * settings.timeout.toNanos();
  }

  /** A lost reply or a stale connection is not an outage. */
  private LedgerSync.Reply sendWithOneRetry(LedgerSync exchange) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return redis.send(exchange);
      } catch (IOException e) {
        report.onFailedAttempt();
        if (attempt == 2 || standing.state() == State.ALONE) {
          throw e;
        }
      }
    }
  }

  /** Admission hears first, so that the claims let go are judged against the share. */
  private PeerView goAlone() {
    PeerView view = standing.onNoReply(clock.getAsLong());
    admission.onPeers(view);
    journal.onLost();
    return view;
  }

  private void pause() throws InterruptedException {
    if (standing.state() == State.ALONE) {
      NANOSECONDS.sleep(idleNanos);
      return;
    }
    for (long waited = 0; waited < idleNanos; waited += BUSY_POLL_NANOS) {
      if (journal.awaitNews(BUSY_POLL_NANOS) || admission.demand().waiting()) {
        return;
      }
    }
  }

  /** Settles what has ended and leaves the fleet. What it cannot tell Redis lapses by itself. */
  @Override
  public void close() {
    try {
      decider.interrupt();
      decider.join();
      UnsyncedReservations.Page page = journal.page();
      var farewell = new LedgerSync(null, page.held(), page.settled(), cursor);
      var unused =
          talker.submit(
              () -> {
                try (redis) {
                  return redis.send(farewell);
                }
              });
      talker.shutdown();
      talker.awaitTermination(patienceNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      talker.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }
}
