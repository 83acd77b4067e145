package levee.proxy.admin;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import levee.model.ledger.Priority;
import levee.protocol.wire.RiakError;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.HeadroomDip;
import levee.proxy.dispatch.PeakMeasurement;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.PrometheusException;
import levee.proxy.headroom.PrometheusSeries;

/** Runs a calibration's queries, and reads what they took from Prometheus. */
final class CalibrationRunner implements Calibration.Cluster {
  private static final Duration ADMISSION_TIME = Duration.ofSeconds(30);
  private static final Duration SAMPLES_TIME = Duration.ofSeconds(45);

  /** Long enough for earlier memory to go, and for the two samples that show it has. */
  private static final Duration QUIET =
      HeadroomDip.LINGER.plus(HeadroomDip.CATCH_WINDOW.multipliedBy(2));

  private static final String CPU = "node_cpu_seconds_total{mode!~'idle|iowait|steal'}";
  private static final String RECEIVED = "node_network_receive_bytes_total{device!='lo'}";
  private static final String SENT = "node_network_transmit_bytes_total{device!='lo'}";

  private final Dispatcher dispatcher;
  private final Caller operator;

  private final HeadroomPoller.Source prometheus;
  private final LongSupplier clock;
  private long busyUntilNanos;

  /** The cluster is taken to have been busy until now, with the plan's counts. */
  CalibrationRunner(
      Dispatcher dispatcher,
      Caller operator,
      HeadroomPoller.Source prometheus,
      LongSupplier clock) {
    this.dispatcher = dispatcher;
    this.operator = operator;

    this.prometheus = prometheus;
    this.clock = clock;
    this.busyUntilNanos = clock.getAsLong();
  }

  @Override
  public CalibrationResult run(CalibrationQuery step, double threshold)
      throws IOException, InterruptedException {
    TimeUnit.NANOSECONDS.sleep(busyUntilNanos + QUIET.toNanos() - clock.getAsLong());
    Caller caller =
        operator
            .ranked(Priority.LOW, threshold)
            .until(clock.getAsLong() + ADMISSION_TIME.toNanos());
    Instant before = prometheus.client().query("vector(0)").get(0).last().time();
    long beforeNanos = clock.getAsLong();
    try {
      Dispatch.Replied replied =
          answer(dispatcher.send(step.priced(), caller, (chunk, flow) -> chunk.release()).get());
      busyUntilNanos = clock.getAsLong();
      PeakMeasurement seen =
          replied
              .run()
              .measure()
              .completeOnTimeout(
                  PeakMeasurement.Missed.NO_SCRAPE, SAMPLES_TIME.toSeconds(), TimeUnit.SECONDS)
              .get();
      Instant after = before.plusNanos(busyUntilNanos - beforeNanos).plus(HeadroomDip.CATCH_WINDOW);
      return new CalibrationResult(
          seen,
          Duration.ofNanos(replied.tookNanos()),
          growth(before, after, CPU),
          growth(before, after, RECEIVED, SENT));
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Dispatch.Replied answer(Dispatch dispatch) throws IOException {
    if (dispatch instanceof Dispatch.Replied replied) {
      RiakError error = replied.summary().error();
      if (error != null) {
        throw new IOException("Riak answered with error " + error.code());
      }
      return replied;
    }
    if (dispatch instanceof Dispatch.Lost lost) {
      throw lost.failure();
    }
    throw new IOException(
        "the next query was not admitted: "
            + (dispatch instanceof Dispatch.Denied denied
                ? denied.denial().detail()
                : "it is quarantined"));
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
    return IntStream.range(0, prometheus.nodes())
        .boxed()
        .flatMap(node -> prometheus.seriesOf(node, all).stream())
        .distinct()
        .mapToDouble(series -> series.last().value())
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }
}
