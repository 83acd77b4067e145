package levee.proxy.size;

import levee.model.ledger.Priority;

/**
 * Who wants a prediction. Counts made for it are admitted as its own queries would be.
 *
 * @param deadlineNanos when to answer with what is known by then
 * @param ceilingBytes counting stops once the price is known to be above this
 * @param maxRows or once the rows are known to be more than this
 */
public record Asker(
    Object client,
    Priority priority,
    double threshold,
    long deadlineNanos,
    long ceilingBytes,
    long maxRows) {}
