package levee.proxy.execute;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import levee.protocol.wire.ReplySummary;

/** One whole reply frame, a result or an error, which keeps its disk until it has been sent. */
final class SpooledReply {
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

  /**
   * Writes the frame at the sink's pace. Call it once, on the loop, where it completes. If it
   * fails, the sink may have had part of the frame.
   */
  CompletableFuture<ReplySummary> sendTo(ResultSink sink, EventLoop loop) {
    CompletableFuture<ReplySummary> sent = new CompletableFuture<>();
    // Or a client that never reads would keep its share of the quota for ever.
    long timeoutNanos = spool.settings().sendTimeout().toNanos();
    Future<?> timer = loop.schedule(() -> sent.cancel(false), timeoutNanos, NANOSECONDS);
    sink.write(head);
    sendFrom(0, sink, loop, sent);
    return sent.whenComplete(
        (done, failure) -> {
          timer.cancel(false);
          if (fileBytes > 0) {
            spool.threads().execute(file::close);
          }
        });
  }

  private void sendFrom(
      long position, ResultSink sink, EventLoop loop, CompletableFuture<ReplySummary> sent) {
    if (sent.isDone() || !sink.isOpen()) {
      sent.cancel(false);
    } else if (position == fileBytes) {
      sink.write(tail);
      sent.complete(summary);
    } else if (!sink.isWritable()) {
      sink.onChange(() -> sendFrom(position, sink, loop, sent));
      sink.flush();
    } else {
      sink.onChange(() -> {});
      var unused =
          CompletableFuture.supplyAsync(() -> read(position), spool.threads())
              .thenAcceptAsync(
                  block -> {
                    long next = position + block.readableBytes();
                    if (sent.isDone()) {
                      block.release();
                      return;
                    }
                    sink.write(block);
                    sink.flush();
                    sendFrom(next, sink, loop, sent);
                  },
                  loop)
              .whenCompleteAsync(
                  (written, failure) -> {
                    if (failure != null) {
                      sent.completeExceptionally(failure);
                    }
                  },
                  loop);
    }
  }

  private ByteBuf read(long position) {
    ByteBuf block = ByteBufAllocator.DEFAULT.ioBuffer(BLOCK_BYTES);
    try {
      file.read(position, BLOCK_BYTES, block);
      return block;
    } catch (IOException e) {
      block.release();
      throw new UncheckedIOException(e);
    }
  }
}
