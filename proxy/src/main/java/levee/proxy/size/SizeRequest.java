package levee.proxy.size;

import levee.model.ledger.Priority;
import levee.proxy.dispatch.Caller;

/**
 * Who wants a prediction, and how far to count for it. The answer comes by the caller's deadline.
 *
 * @param ceilingBytes counting stops once the price is known to be above this
 * @param maxRows or once the rows are known to be more than this
 */
public record SizeRequest(Caller caller, long ceilingBytes, long maxRows) {
  Priority priority() {
    return caller.priority();
  }

  double threshold() {
    return caller.threshold();
  }

  long deadlineNanos() {
    return caller.deadlineNanos();
  }
}
