package levee.proxy.headroom;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;
import levee.proxy.config.HostPort;
import levee.proxy.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a listener told of each node's headroom. */
public final class HeadroomPoller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomPoller.class);

  /** The samples, the exporters' clocks, and why a series is missing. */
  private static final int MAX_REQUESTS_PER_POLL = 3;

  /** Called for each change, one call at a time. It must not block. */
  @FunctionalInterface
  public interface Listener {
    void onHeadroom(int node, Headroom headroom);
  }

  /** The polled Prometheus, for those who ask it other things about the nodes. */
  public static final class Source {
    private final PrometheusSettings settings;
    private final PrometheusClient client;
    private final NodeMatcher matcher;

    private Source(PrometheusSettings settings, List<HostPort> nodes, HostNames names) {
      this.settings = settings;
      this.client = new PrometheusClient(settings.endpoint());
      this.matcher = new NodeMatcher(settings, nodes, names);
    }

    public PrometheusClient client() {
      return client;
    }

    public HeadroomQuery query() {
      return settings.query();
    }

    /** The series of a result that are about one node. May block briefly, for DNS. */
    public List<PrometheusSeries> seriesOf(int node, List<PrometheusSeries> result) {
      return matcher.select(node, result);
    }
  }

  private final Optional<Long> budgetBytes;
  private final Optional<Source> source;
  private final int nodes;
  private final LongSupplier clock;
  private final HeadroomPublisher publisher;

  // Two threads, so that the watchdog runs while a poll is stuck.
  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, new DefaultThreadFactory("headroom", true));
  private final ExecutorService lookups =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("headroom-dns", true));

  /** Nodes are numbered as in {@code nodes}, and {@code clock} gives nanoseconds. */
  public HeadroomPoller(
      HeadroomSettings settings, List<HostPort> nodes, LongSupplier clock, Listener listener) {
    settings.requireSource();
    HostNames names = new HostNames(HostNames::resolveWithSystem, lookups, clock);
    this.budgetBytes = settings.budgetBytes();
    this.source = settings.prometheus().map(prometheus -> new Source(prometheus, nodes, names));
    this.nodes = nodes.size();
    this.clock = clock;
    Duration maxAge = settings.prometheus().map(PrometheusSettings::maxAge).orElse(Duration.ZERO);
    this.publisher = new HeadroomPublisher(nodes, maxAge, listener, clock);
  }

  /** A budget is published before this returns; Prometheus is polled in the background. */
  public HeadroomPoller start() {
    source.ifPresentOrElse(this::schedule, () -> publisher.publishToAll(budget()));
    return this;
  }

  /** Adds the {@code levee_headroom_*} gauges. */
  public HeadroomPoller register(Metrics metrics) {
    publisher.register(metrics);
    return this;
  }

  /** Asks once, on the calling thread, and tells no listener. A reading for each node, in order. */
  public List<HeadroomReading> readOnce() throws InterruptedException {
    return source.isPresent() ? reader(source.get()).poll() : Collections.nCopies(nodes, budget());
  }

  /** Empty with a fixed budget. */
  public Optional<Source> source() {
    return source;
  }

  @Override
  public void close() {
    timer.shutdownNow();
    lookups.shutdownNow();
  }

  private HeadroomReading budget() {
    long bytes = budgetBytes.orElseThrow();
    return new HeadroomReading(
        new Headroom.Fixed(bytes),
        bytes < 1_000_000 ? "the budget is only " + bytes + " bytes; is its unit missing?" : "");
  }

  private HeadroomReader reader(Source from) {
    return new HeadroomReader(from.settings, from.client, from.matcher, nodes, clock);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the watchdog notices a poller that has died
  private void schedule(Source from) {
    PrometheusSettings settings = from.settings;
    HeadroomReader reader = reader(from);
    long period = settings.pollInterval().toNanos();
    Duration longestPoll = settings.endpoint().timeout().multipliedBy(MAX_REQUESTS_PER_POLL);
    Duration silence = settings.pollInterval().multipliedBy(2).plus(longestPoll);
    timer.scheduleWithFixedDelay(() -> poll(reader), 0, period, NANOSECONDS);
    timer.scheduleWithFixedDelay(() -> publisher.expire(silence), period, period, NANOSECONDS);
  }

  private void poll(HeadroomReader reader) {
    try {
      List<HeadroomReading> readings = reader.poll();
      if (!timer.isShutdown()) {
        publisher.publish(readings);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      // Anything thrown from here would end the schedule for good.
      if (!timer.isShutdown()) {
        LOG.debug("a poll failed", e);
        publisher.publishToAll(HeadroomReading.unknown("polling failed", e.toString()));
      }
    }
  }
}
