package levee.proxy.headroom;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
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
    private final int nodes;

    private Source(PrometheusSettings settings, List<HostPort> nodes, HostNames names) {
      this.settings = settings;
      this.client = new PrometheusClient(settings.endpoint());
      this.matcher = new NodeMatcher(settings, nodes, names);
      this.nodes = nodes.size();
    }

    /** How many nodes are listed. Here they are counted from 0, in the order of the settings. */
    public int nodes() {
      return nodes;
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

  /** Which nodes are watched, and where their headroom comes from. */
  public record Target(NodeNumbers nodes, Optional<Long> budgetBytes, Optional<Source> source) {
    Duration maxAge() {
      return source.map(from -> from.settings.maxAge()).orElse(Duration.ZERO);
    }
  }

  private final HostNames names;
  private final List<Future<?>> scheduled = new ArrayList<>();
  private final LongSupplier clock;
  private final HeadroomPublisher publisher;

  // Two threads, so that the watchdog runs while a poll is stuck.
  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, new DefaultThreadFactory("headroom", true));
  private final ExecutorService lookups =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("headroom-dns", true));

  private volatile Target target;

  /** Nodes are numbered as in {@code nodes}, and {@code clock} gives nanoseconds. */
  public HeadroomPoller(
      HeadroomSettings settings, List<HostPort> nodes, LongSupplier clock, Listener listener) {
    this.names = new HostNames(HostNames::resolveWithSystem, lookups, clock);
    this.clock = clock;
    this.publisher = new HeadroomPublisher(listener, clock);
    this.target = target(settings, NodeNumbers.of(nodes));
    publisher.setNodes(target.nodes(), target.maxAge());
  }

  /** Reads the certificates and checks the settings against the nodes, but changes nothing. */
  public Target target(HeadroomSettings settings, NodeNumbers nodes) {
    settings.requireSource();
    return new Target(
        nodes,
        settings.budgetBytes(),
        settings.prometheus().map(each -> new Source(each, nodes.listedAddresses(), names)));
  }

  /** A budget is published before this returns; Prometheus is polled in the background. */
  public HeadroomPoller start() {
    var unused = watch(target);
    return this;
  }

  /** Goes on with another target. The future completes once its first poll has ended. */
  public synchronized CompletableFuture<?> watch(Target next) {
    scheduled.forEach(task -> task.cancel(false));
    scheduled.clear();
    target = next;
    publisher.setNodes(next.nodes(), next.maxAge());
    if (next.source().isPresent()) {
      return schedule(next.source().get());
    }
    publisher.publishToAll(budget());
    return CompletableFuture.completedFuture(null);
  }

  /** Adds the {@code levee_headroom_*} gauges. */
  public HeadroomPoller register(Metrics metrics) {
    publisher.register(metrics);
    return this;
  }

  /** Asks once, on the calling thread, and tells no listener. A reading for each node, in order. */
  public List<HeadroomReading> readOnce() throws InterruptedException {
    Optional<Source> source = source();
    return source.isPresent()
        ? reader(source.get()).poll()
        : Collections.nCopies(target.nodes().listed().size(), budget());
  }

  /** Empty with a fixed budget. */
  public Optional<Source> source() {
    return target.source();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    lookups.shutdownNow();
  }

  private HeadroomReading budget() {
    long bytes = target.budgetBytes().orElseThrow();
    return new HeadroomReading(
        new Headroom.Fixed(bytes),
        bytes < 1_000_000 ? "the budget is only " + bytes + " bytes; is its unit missing?" : "");
  }

  private HeadroomReader reader(Source from) {
    return new HeadroomReader(from.settings, from.client, from.matcher, from.nodes, clock);
  }

  private CompletableFuture<?> schedule(Source from) {
    PrometheusSettings settings = from.settings;
    HeadroomReader reader = reader(from);
    long period = settings.pollInterval().toNanos();
    Duration longestPoll = settings.endpoint().timeout().multipliedBy(MAX_REQUESTS_PER_POLL);
    Duration silence = settings.pollInterval().multipliedBy(2).plus(longestPoll);
    var polled = new CompletableFuture<Boolean>();
    Runnable poll =
        () -> {
          poll(from, reader);
          polled.complete(true);
        };
    scheduled.add(timer.scheduleWithFixedDelay(poll, 0, period, NANOSECONDS));
    scheduled.add(
        timer.scheduleWithFixedDelay(() -> publisher.expire(silence), period, period, NANOSECONDS));
    return polled.completeOnTimeout(false, longestPoll.toNanos(), NANOSECONDS);
  }

  private void poll(Source from, HeadroomReader reader) {
    try {
      publish(from, reader.poll());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      // Anything thrown from here would end the schedule for good.
      LOG.debug("a poll failed", e);
      var failed = HeadroomReading.unknown("polling failed", e.toString());
      publish(from, Collections.nCopies(from.nodes, failed));
    }
  }

  /** A poll of an earlier target may be about other nodes. */
  private synchronized void publish(Source from, List<HeadroomReading> readings) {
    if (!timer.isShutdown() && source().equals(Optional.of(from))) {
      publisher.publish(readings);
    }
  }
}
