package levee.proxy.admin;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Grant;
import levee.model.ledger.Priority;
import levee.model.ledger.Reservation;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.Sender;
import levee.proxy.dispatch.HeadroomDip;
import levee.proxy.dispatch.PeakMeasurement;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.PrometheusException;
import levee.proxy.headroom.PrometheusSeries;

/** Runs rungs on the cluster, through admission, and reads what they took from Prometheus. */
final class CalibrationRunner implements Calibration.Cluster {
  private static final Duration ADMISSION_TIME = Duration.ofSeconds(30);
  private static final Duration SAMPLES_TIME = Duration.ofSeconds(45);

  /** Long enough for earlier memory to go, and for the two samples that show it has. */
  private static final Duration QUIET =
      HeadroomDip.LINGER.plus(HeadroomDip.CATCH_WINDOW.multipliedBy(2));

  private static final String CPU = "node_cpu_seconds_total{mode!~'idle|iowait|steal'}";
  private static final String RECEIVED = "node_network_receive_bytes_total{device!='lo'}";
  private static final String SENT = "node_network_transmit_bytes_total{device!='lo'}";

  private final Admission admission;
  private final Sender sender;
  private final PeakWatcher watcher;
  private final HeadroomPoller.Source prometheus;
  private final LongSupplier clock;
  private long busyUntilNanos;

  /** The cluster is taken to have been busy until now, with the ladder's counts. */
  CalibrationRunner(
      Admission admission,
      Sender sender,
      PeakWatcher watcher,
      HeadroomPoller.Source prometheus,
      LongSupplier clock) {
    this.admission = admission;
    this.sender = sender;
    this.watcher = watcher;
    this.prometheus = prometheus;
    this.clock = clock;
    this.busyUntilNanos = clock.getAsLong();
  }

  @Override
  public CalibrationResult run(CalibrationQuery rung, double threshold)
      throws IOException, InterruptedException {
    TimeUnit.NANOSECONDS.sleep(busyUntilNanos + QUIET.toNanos() - clock.getAsLong());
    long deadlineNanos = clock.getAsLong() + ADMISSION_TIME.toNanos();
    var claim =
        new Claim(rung.price(), this, Priority.LOW, threshold, Claim.ANY_NODE, deadlineNanos);
    var sighting = new CompletableFuture<PeakMeasurement>();
    Instant before = prometheus.client().query("vector(0)").get(0).last().time();
    long beforeNanos = clock.getAsLong();
    try {
      Duration elapsed =
          admission.request(claim).thenCompose(grant -> send(rung, grant, sighting)).get();
      busyUntilNanos = clock.getAsLong();
      PeakMeasurement seen =
          sighting
              .completeOnTimeout(
                  PeakMeasurement.Missed.NO_SCRAPE, SAMPLES_TIME.toSeconds(), TimeUnit.SECONDS)
              .get();
      Instant after = before.plusNanos(busyUntilNanos - beforeNanos).plus(HeadroomDip.CATCH_WINDOW);
      return new CalibrationResult(
          seen, elapsed, growth(before, after, CPU), growth(before, after, RECEIVED, SENT));
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(
          cause instanceof Stopped ? cause.getMessage() : Failures.describe(cause), e);
    }
  }

  /** Not tied to the calling thread, so the reservation is released even if that is interrupted. */
  private CompletableFuture<Duration> send(
      CalibrationQuery rung, Grant grant, CompletableFuture<PeakMeasurement> sighting) {
    if (!(grant instanceof Grant.Granted granted)) {
      throw new Stopped("the next query was not admitted: " + ((Grant.Denied) grant).detail());
    }
    Reservation reservation = granted.reservation();
    long startNanos = clock.getAsLong();
    PeakWatcher.Tracked run = watcher.track(rung.price());
    return sender
        .drain(reservation.node(), rung.sql(), rung.encoding())
        .whenComplete(
            (reply, failure) -> {
              run.end(sighting::complete);
              reservation.release(failure == null ? ending(reply) : ending(failure));
            })
        .thenApply(
            reply -> {
              RiakError error = reply.error();
              if (error != null) {
                throw new Stopped("Riak answered with error " + error.code());
              }
              return Duration.ofNanos(clock.getAsLong() - startNanos);
            });
  }

  private static Ending ending(ReplySummary reply) {
    return reply.timedOut() ? Ending.ABANDONED : Ending.REPLIED;
  }

  private static Ending ending(Throwable failure) {
    return Failures.unwrap(failure) instanceof NodeException lost
        ? lost.ending()
        : Ending.NODE_LOST;
  }

  /** How much these counters grew, on all nodes together. */
  private OptionalDouble growth(Instant from, Instant to, String... counters)
      throws InterruptedException {
    try {
      double sum = 0;
      for (String counter : counters) {
        sum += total(counter, to) - total(counter, from);
      }
      // A missing series makes it NaN, and a restarted exporter negative.
      return sum >= 0 ? OptionalDouble.of(sum) : OptionalDouble.empty();
    } catch (PrometheusException e) {
      return OptionalDouble.empty();
    }
  }

  private double total(String counter, Instant time)
      throws PrometheusException, InterruptedException {
    List<PrometheusSeries> all = prometheus.client().query(counter, time);
    return IntStream.range(0, watcher.nodeCount())
        .boxed()
        .flatMap(node -> prometheus.seriesOf(node, all).stream())
        .distinct()
        .mapToDouble(series -> series.last().value())
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }

  private static final class Stopped extends RuntimeException {
    Stopped(String message) {
      super(message, null, false, false);
    }
  }
}
