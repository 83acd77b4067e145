package levee.proxy.headroom;

import levee.model.ledger.Headroom;

/**
 * A node's headroom, as one poll found it.
 *
 * @param problem for the operator, so it may name addresses and settings; empty if all is well
 */
public record HeadroomReading(Headroom headroom, String problem) {
  static HeadroomReading unknown(String reason, String detail) {
    return new HeadroomReading(new Headroom.Unknown(reason), reason + " (" + detail + ")");
  }

  static HeadroomReading failed(PrometheusException failure) {
    return new HeadroomReading(
        new Headroom.Unknown(failure.reason()), String.valueOf(failure.getMessage()));
  }
}
