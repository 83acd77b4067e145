package levee.model.ledger;

import org.jspecify.annotations.Nullable;

/**
 * Where a claim can run now or, with an obstacle, where it comes nearest.
 *
 * @param limiting the node that the obstacle is on: another than {@code node} if it is the query's
 *     share there that does not fit
 */
record Placement(NodeLedger node, @Nullable Reason obstacle, NodeLedger limiting) {}
