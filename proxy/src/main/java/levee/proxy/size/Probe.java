package levee.proxy.size;

import java.time.Duration;
import levee.proxy.dispatch.Dispatch;

/** What came of asking for a probe. */
public sealed interface Probe {
  /** The node read the rows in this time, network aside. */
  record Timed(Duration time) implements Probe {}

  /** It has run for this long, and nobody waits for its end. */
  record Overdue(Duration time) implements Probe {}

  /** It was denied or lost, or the node answered with an error. */
  record Failed(Dispatch dispatch) implements Probe {}
}
