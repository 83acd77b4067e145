package levee.proxy.execute;

import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.ReplyReceiver;

/** Where the replies to slices go. Its futures complete on the caller's event loop. */
interface SliceTarget extends ReplyReceiver {
  /**
   * What one reply did.
   *
   * @param rowsMatched that passed the query's filters, which need not be the reply's rows
   * @param satisfied whether later slices could no longer change the result
   */
  record Part(long rowsMatched, boolean satisfied) {}

  /** A slice is about to be handed to a node's connection. */
  default void onSending() {}

  CompletableFuture<Part> endPart(ReplySummary reply);

  /** Ends a reply that broke off, and says whether the result is still free of its rows. */
  CompletableFuture<Boolean> dropPart();
}
