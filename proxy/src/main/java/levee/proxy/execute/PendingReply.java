package levee.proxy.execute;

import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.ReplyReceiver;

/** A node's reply to a whole query, on its way to the sink. */
interface PendingReply extends ReplyReceiver {
  /** The reply has ended. Completes when the sink has all of it. */
  CompletableFuture<?> finish(ReplySummary summary);

  /**
   * The reply broke off, and its request is to be tried again.
   *
   * @throws RuntimeException if the sink has had part of it
   */
  void reset(NodeException failure);

  /** Frees whatever has not gone to the sink. It may be called again. */
  void discard();
}
