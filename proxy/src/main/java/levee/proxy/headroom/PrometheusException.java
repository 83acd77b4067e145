package levee.proxy.headroom;

import java.io.IOException;

/** Prometheus gave no usable answer. The message adds detail for the operator to the reason. */
public final class PrometheusException extends IOException {
  private static final int MAX_DETAIL_LENGTH = 300;

  private final String reason;

  PrometheusException(String reason, String detail) {
    super(reason + " (" + oneLine(detail) + ")");
    this.reason = reason;
  }

  /**
   * Levee's own words only, fit for a refusal: no addresses, and none of the words that clients
   * look for in Riak's errors.
   */
  String reason() {
    return reason;
  }

  static String oneLine(String text) {
    String line = text.replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    return line.substring(0, Math.min(line.length(), MAX_DETAIL_LENGTH));
  }
}
