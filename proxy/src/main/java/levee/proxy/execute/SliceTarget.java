package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.ReplyReceiver;

/** Where the replies to slices go. Its futures complete on the caller's event loop. */
interface SliceTarget extends ReplyReceiver {
  /**
   * What one reply did.
   *
   * @param rowsMatched by the node, which for an aggregate are not the reply's rows
   * @param satisfied whether later slices could no longer change the result
   */
  record Part(long rowsMatched, boolean satisfied) {}

  /** For slices that are read only to be counted. */
  SliceTarget NOWHERE =
      new SliceTarget() {
        @Override
        public void onChunk(ByteBuf chunk, Flow flow) {
          chunk.release();
        }

        @Override
        public CompletableFuture<Part> endPart(ReplySummary reply) {
          return completedFuture(new Part(reply.rows(), false));
        }

        @Override
        public CompletableFuture<Boolean> dropPart() {
          return completedFuture(true);
        }
      };

  /** A slice is about to be handed to a node's connection. */
  default void onSending() {}

  CompletableFuture<Part> endPart(ReplySummary reply);

  /** Ends a reply that broke off, and says whether the result is still free of its rows. */
  CompletableFuture<Boolean> dropPart();
}
