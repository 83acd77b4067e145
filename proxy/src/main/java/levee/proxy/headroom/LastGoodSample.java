package levee.proxy.headroom;

import java.time.Duration;
import levee.model.ledger.Headroom;
import org.jspecify.annotations.Nullable;

/**
 * One node's headroom across polls. A sample stands until a later one arrives or it passes {@code
 * max_age}, whatever happens to the polls between: the ledger charges all that it has not seen.
 */
final class LastGoodSample {
  /** Failures that end sooner than this are not worth a line in the log. */
  private static final long QUIET_NANOS = Duration.ofSeconds(10).toNanos();

  private final Duration maxAge;
  private HeadroomReading polled = new HeadroomReading(new Headroom.Unknown("not polled yet"), "");
  private Headroom.@Nullable Known sample;
  private String sampleProblem = "";
  private long confirmedAtNanos;

  LastGoodSample(Duration maxAge) {
    this.maxAge = maxAge;
  }

  void onPoll(HeadroomReading reading, long nowNanos) {
    polled = reading;
    if (reading.headroom() instanceof Headroom.Known found) {
      confirmedAtNanos = nowNanos;
      sampleProblem = reading.problem();
      if (sample == null || replaces(found, sample)) {
        sample = found;
      }
    } else if (reading.impossibleValue()) {
      // A query that subtracts a reserve turns negative just when memory runs out.
      sample = null;
    }
  }

  /**
   * Replicas behind a balancer scrape at different moments, so an earlier sample can come later.
   */
  private static boolean replaces(Headroom.Known found, Headroom.Known held) {
    long laterNanos = found.sampledAtNanos() - held.sampledAtNanos();
    return laterNanos > 0 || (laterNanos == 0 && found.bytes() < held.bytes());
  }

  HeadroomReading at(long nowNanos) {
    if (sample == null) {
      return polled;
    }
    Duration age = Duration.ofNanos(nowNanos - sample.sampledAtNanos());
    if (age.compareTo(maxAge) > 0) {
      return polled.headroom() instanceof Headroom.Unknown
          ? polled
          : HeadroomReading.stale(age, maxAge);
    }
    return polled.headroom() instanceof Headroom.Unknown unknown
            && nowNanos - confirmedAtNanos >= QUIET_NANOS
        ? new HeadroomReading(sample, unknown.reason() + "; the last sample stands until max_age")
        : new HeadroomReading(sample, sampleProblem);
  }
}
