package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import levee.protocol.merge.Merger;
import levee.protocol.wire.ReplySummary;

/**
 * One whole reply frame, a result or an error, for any number of readers. It keeps its disk until
 * it is closed and the last of them is done. Any thread may use it.
 */
final class SpooledReply implements AutoCloseable {
  private static final int BLOCK_BYTES = 256 * 1024;

  private final Spool spool;
  private final ReplySummary summary;

  // The frame is the head, the file and the tail. The two buffers are on the heap.
  private final ByteBuf head;
  private final SpoolFile file;
  private final long fileBytes;
  private final ByteBuf tail;

  SpooledReply(Spool spool, ReplySummary summary, ByteBuf head, SpoolFile file, ByteBuf tail) {
    this.spool = spool;
    this.summary = summary;
    this.head = head;
    this.file = file;
    this.fileBytes = file.bytes();
    this.tail = tail;
  }

  ReplySummary summary() {
    return summary;
  }

  /**
   * Writes the frame at the recipient's pace and on its event loop, where it completes. If it
   * fails, the sink may have had part of the frame.
   */
  CompletableFuture<ReplySummary> sendTo(Recipient recipient) {
    SpoolReader reader = new SpoolReader(spool, this, recipient);
    file.addReader(reader);
    return reader
        .start()
        .whenComplete((sent, failure) -> file.removeReader(reader))
        .thenApply(sent -> summary);
  }

  /** Makes this reply, which must be in TTB, again in the recipient's encoding. */
  CompletableFuture<SpooledReply> transcodedFor(Recipient recipient) {
    ResultBuilder builder = new ResultBuilder(spool, recipient, Merger::allRows);
    builder.begin();
    file.hold();
    return supplyAsync(
        () -> {
          try {
            return copyTo(builder);
          } finally {
            builder.discard();
            file.release();
          }
        },
        spool.threads());
  }

  private SpooledReply copyTo(ResultBuilder builder) {
    builder.accept(head);
    for (long position = 0; position < fileBytes; ) {
      ByteBuf block = read(position);
      try {
        position += block.readableBytes();
        builder.accept(block);
      } finally {
        block.release();
      }
    }
    builder.accept(tail);
    builder.endPart();
    return builder.finish();
  }

  ByteBuf head() {
    return head.retainedDuplicate();
  }

  long fileBytes() {
    return fileBytes;
  }

  /** The next block of the file. It blocks, so call it on a spool thread. */
  ByteBuf read(long position) {
    ByteBuf block = ByteBufAllocator.DEFAULT.ioBuffer(BLOCK_BYTES);
    try {
      file.read(position, BLOCK_BYTES, block);
      return block;
    } catch (IOException e) {
      block.release();
      throw new UncheckedIOException(e);
    }
  }

  ByteBuf tail() {
    return tail.retainedDuplicate();
  }

  /** No more readers will come. */
  @Override
  public void close() {
    file.release();
  }
}
