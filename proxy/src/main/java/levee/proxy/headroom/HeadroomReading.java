package levee.proxy.headroom;

import java.time.Duration;
import levee.model.ledger.Headroom;

/**
 * A node's headroom, as one poll found it.
 *
 * @param problem for the operator, so it may name addresses and settings; empty if all is well
 * @param impossibleValue headroom is unknown because of what a sample says, not for want of one
 */
public record HeadroomReading(Headroom headroom, String problem, boolean impossibleValue) {
  HeadroomReading(Headroom headroom, String problem) {
    this(headroom, problem, false);
  }

  static HeadroomReading unknown(String reason, String detail) {
    return new HeadroomReading(new Headroom.Unknown(reason), reason + " (" + detail + ")");
  }

  static HeadroomReading impossible(double bytes, String promql) {
    String what = Double.isNaN(bytes) ? "NaN" : bytes < 0 ? "negative" : "infinite";
    HeadroomReading unknown = unknown("the memory sample is " + what, promql);
    return new HeadroomReading(unknown.headroom, unknown.problem, true);
  }

  static HeadroomReading stale(Duration age, Duration maxAge) {
    return unknown(
        "the memory sample is stale",
        "%d s old, and prometheus.max_age is %d s".formatted(age.toSeconds(), maxAge.toSeconds()));
  }

  static HeadroomReading failed(PrometheusException failure) {
    return new HeadroomReading(
        new Headroom.Unknown(failure.reason()), String.valueOf(failure.getMessage()));
  }

  HeadroomReading noting(String more) {
    return new HeadroomReading(
        headroom, problem.isEmpty() ? more : problem + "; " + more, impossibleValue);
  }
}
