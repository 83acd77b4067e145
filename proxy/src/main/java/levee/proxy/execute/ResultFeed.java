package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.wire.ReplySummary;

/**
 * Carries replies from an event loop to a {@link ResultBuilder} on the spool's threads, in order,
 * and stops reading while the builder is behind. It is used, and its futures complete, on that
 * loop. They fail as the builder does, and so does every later one.
 */
final class ResultFeed implements SliceTarget {
  private static final int MAX_WAITING_BYTES = 1 << 20;

  private final Spool spool;
  private final ResultBuilder builder;
  private final EventLoop loop;
  private CompletableFuture<?> lastStep = completedFuture(null);
  private long waitingBytes;

  ResultFeed(Spool spool, ResultBuilder builder, EventLoop loop) {
    this.spool = spool;
    this.builder = builder;
    this.loop = loop;
  }

  @Override
  public void onSending() {
    builder.begin();
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    int bytes = chunk.readableBytes();
    waitingBytes += bytes;
    if (waitingBytes > MAX_WAITING_BYTES) {
      flow.setPaused(true);
    }
    lastStep =
        lastStep
            .thenRunAsync(() -> builder.accept(chunk), spool.threads())
            .whenComplete(
                (accepted, failure) -> {
                  chunk.release();
                  loop.execute(() -> onPassed(bytes, flow));
                });
  }

  private void onPassed(int bytes, Flow flow) {
    boolean wasPaused = waitingBytes > MAX_WAITING_BYTES;
    waitingBytes -= bytes;
    if (wasPaused && waitingBytes <= MAX_WAITING_BYTES) {
      flow.setPaused(false);
    }
  }

  @Override
  public CompletableFuture<Part> endPart(ReplySummary reply) {
    return call(builder::endPart);
  }

  @Override
  public CompletableFuture<Boolean> dropPart() {
    return call(builder::dropPart);
  }

  CompletableFuture<SpooledReply> finish() {
    return call(builder::finish);
  }

  /** Frees the disk, unless a finished reply has taken it over. */
  void discard() {
    lastStep =
        lastStep.whenCompleteAsync((previous, failure) -> builder.discard(), spool.threads());
  }

  private <T> CompletableFuture<T> call(Supplier<T> step) {
    CompletableFuture<T> result = lastStep.thenApplyAsync(previous -> step.get(), spool.threads());
    lastStep = result;
    return result.whenCompleteAsync((value, failure) -> {}, loop);
  }
}
