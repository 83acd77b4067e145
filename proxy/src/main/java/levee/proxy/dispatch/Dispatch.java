package levee.proxy.dispatch;

import levee.model.ledger.Grant;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;

/** How the sending of a {@link PricedQuery} ended. Its reservation has been released. */
public sealed interface Dispatch {
  /** The node answered, with rows or with an error. */
  record Replied(
      int node, ReplySummary summary, long sentNanos, long tookNanos, PeakWatcher.Run run)
      implements Dispatch {}

  record Denied(Grant.Denied denial) implements Dispatch {}

  /** It was not sent, since a node was lately lost under the same scan. */
  record Quarantined() implements Dispatch {}

  /**
   * It got no whole reply.
   *
   * @param suspect whether it may have been the cause, and so must not be sent again
   */
  record Lost(int node, NodeException failure, long tookNanos, boolean suspect)
      implements Dispatch {}
}
