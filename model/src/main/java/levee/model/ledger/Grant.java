package levee.model.ledger;

import java.time.Duration;
import java.util.OptionalLong;

/** The answer to a {@link Claim}. */
public sealed interface Grant {
  /** The query may be sent. Whoever receives this must release the reservation. */
  record Granted(Reservation reservation) implements Grant {}

  /**
   * The query must not be sent.
   *
   * @param availableBytes what the prediction was compared with: headroom at rest for {@link
   *     Reason#NEVER_FITS}, else headroom less charges; empty if unknown
   * @param retryAfter when another try has a fair chance; zero if the same query never will
   * @param detail the reason as a clause fit for a client, with no SQL and no names
   */
  record Denied(
      Reason reason,
      long predictedBytes,
      OptionalLong availableBytes,
      Duration retryAfter,
      String detail)
      implements Grant {}
}
