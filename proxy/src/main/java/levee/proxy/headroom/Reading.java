package levee.proxy.headroom;

import levee.model.ledger.Headroom;

/**
 * A node's headroom, as one poll found it.
 *
 * @param problem for the operator, so it may name addresses and settings; empty if all is well
 */
public record Reading(Headroom headroom, String problem) {
  static Reading unknown(String reason, String detail) {
    return new Reading(new Headroom.Unknown(reason), reason + " (" + detail + ")");
  }

  static Reading failed(PrometheusException failure) {
    return new Reading(
        new Headroom.Unknown(failure.reason()), String.valueOf(failure.getMessage()));
  }
}
