package levee.proxy.execute;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.ReplyReceiver;
import org.jspecify.annotations.Nullable;

/**
 * Carries replies from a link's event loop to a {@link ResultBuilder} on the spool's threads, in
 * order, and stops reading while the draft is behind. It is used, and its futures complete, on that
 * loop.
 */
final class Assembly {
  private static final int MAX_WAITING_BYTES = 1 << 20;

  private final NodeConnections link;
  private final Spool spool;
  private final ResultBuilder draft;
  private CompletableFuture<?> lastStep = CompletableFuture.completedFuture(null);
  private long waitingBytes;

  Assembly(NodeConnections link, Spool spool, ResultBuilder draft) {
    this.link = link;
    this.spool = spool;
    this.draft = draft;
  }

  /** Asks in TTB. Completes when the node has replied, or fails with a {@link NodeException}. */
  CompletableFuture<ReplySummary> ask(int node, ByteString sql, @Nullable ByteString coverContext) {
    CompletableFuture<ReplySummary> replied = new CompletableFuture<>();
    run(draft::beginPart);
    link.send(
        node,
        QueryFrames.query(link.allocator(), Encoding.TTB, sql, coverContext),
        ReplyKind.QUERY,
        new ReplyReceiver() {
          @Override
          public void onChunk(ByteBuf chunk) {
            pass(chunk);
          }

          @Override
          public void onEnd(ReplySummary summary) {
            run(draft::endPart);
            replied.complete(summary);
          }

          @Override
          public void onFailure(NodeException failure) {
            replied.completeExceptionally(failure);
          }
        });
    return replied;
  }

  private void pass(ByteBuf chunk) {
    int bytes = chunk.readableBytes();
    waitingBytes += bytes;
    if (waitingBytes > MAX_WAITING_BYTES) {
      link.pause();
    }
    run(
        () -> {
          try {
            draft.accept(chunk);
          } finally {
            chunk.release();
            link.loop().execute(() -> onPassed(bytes));
          }
        });
  }

  private void onPassed(int bytes) {
    boolean wasPaused = waitingBytes > MAX_WAITING_BYTES;
    waitingBytes -= bytes;
    if (wasPaused && waitingBytes <= MAX_WAITING_BYTES) {
      link.resume();
    }
  }

  CompletableFuture<ResultBuilder.Progress> progress() {
    return call(draft::progress);
  }

  CompletableFuture<SpooledReply> finish() {
    return call(draft::finish);
  }

  CompletableFuture<SpooledReply> abandon(RiakError error) {
    return call(() -> draft.abandon(error));
  }

  /** Completes once every chunk has been let go, so that the link is free for another request. */
  CompletableFuture<ResultBuilder.Progress> discard() {
    run(draft::discard);
    return progress();
  }

  private void run(Runnable step) {
    lastStep = lastStep.whenCompleteAsync((previous, failure) -> step.run(), spool.threads());
  }

  private <T> CompletableFuture<T> call(Supplier<T> step) {
    CompletableFuture<T> result = lastStep.thenApplyAsync(previous -> step.get(), spool.threads());
    lastStep = result;
    return result.whenCompleteAsync((value, failure) -> {}, link.loop());
  }
}
