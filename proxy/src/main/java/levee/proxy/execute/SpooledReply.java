package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import levee.protocol.wire.ReplySummary;

/**
 * One whole reply frame, ready for the client: a result or an error. Whoever receives it must
 * either send it or close it.
 */
public final class SpooledReply implements AutoCloseable {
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

  /** What the client will get. */
  public ReplySummary summary() {
    return summary;
  }

  /**
   * Writes and flushes the frame at the client's pace, and then closes this reply. The future
   * completes on the channel's loop, and nothing else may be written until then. If it fails, part
   * of the frame may have been sent, and the channel has been closed.
   */
  public CompletableFuture<Void> sendTo(Channel client) {
    CompletableFuture<Void> sent = new CompletableFuture<>();
    long timeoutNanos = spool.settings().sendTimeout().toNanos();
    // Or a client that never reads would keep its share of the quota for ever.
    Future<?> timer =
        client.eventLoop().schedule(() -> hangUp(client), timeoutNanos, TimeUnit.NANOSECONDS);
    var unused = client.write(head);
    sendFrom(0, client, sent);
    return sent.whenComplete(
        (done, failure) -> {
          timer.cancel(false);
          close();
          if (failure != null) {
            hangUp(client);
          }
        });
  }

  private static void hangUp(Channel client) {
    var unused = client.close();
  }

  private void sendFrom(long position, Channel client, CompletableFuture<Void> sent) {
    if (position == fileBytes) {
      after(client.writeAndFlush(tail), sent, () -> sent.complete(null));
      return;
    }
    spool.threads().execute(() -> sendBlock(position, client, sent));
  }

  private void sendBlock(long position, Channel client, CompletableFuture<Void> sent) {
    ByteBuf block = client.alloc().ioBuffer(BLOCK_BYTES);
    try {
      long next = position + file.read(position, BLOCK_BYTES, block);
      after(client.writeAndFlush(block), sent, () -> sendFrom(next, client, sent));
    } catch (IOException e) {
      block.release();
      client.eventLoop().execute(() -> sent.completeExceptionally(e));
    }
  }

  private static void after(ChannelFuture write, CompletableFuture<Void> sent, Runnable next) {
    var unused =
        write.addListener(
            written -> {
              if (written.isSuccess()) {
                next.run();
              } else {
                sent.completeExceptionally(written.cause());
              }
            });
  }

  /** Frees the disk. Never blocks, and may be called again. */
  @Override
  public void close() {
    if (fileBytes > 0) {
      spool.threads().execute(file::close);
    }
  }
}
