package levee.proxy.execute;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a {@link SpooledReply} to one client, and measures how well that keeps up. Only the time
 * spent waiting for the client counts against it, never the time that Levee or the disk takes.
 */
final class SpoolReader {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

  /** A client keeps up if it takes a megabyte a second. */
  private static final long NANOS_PER_BYTE = 1000;

  /** It is slow once it is this far behind that pace. */
  private static final Duration SLOW = Duration.ofSeconds(1);

  /** It has stalled once it has taken nothing for this long. */
  static final Duration STALLED = Duration.ofSeconds(2);

  private final Spool spool;
  private final SpooledReply reply;
  private final Recipient recipient;
  private final ResultSink sink;
  private final EventLoop loop;
  private final CompletableFuture<Boolean> sent = new CompletableFuture<>();

  // The quota reads these from other threads.
  private long lagNanos;
  private boolean blocked;
  private long blockedAtNanos;

  SpoolReader(Spool spool, SpooledReply reply, Recipient recipient) {
    this.spool = spool;
    this.reply = reply;
    this.recipient = recipient;
    this.sink = recipient.sink();
    this.loop = recipient.caller().loop();
  }

  /** Any thread may start it. It completes on the client's event loop. */
  CompletableFuture<?> start() {
    loop.execute(
        () -> {
          // Or a client that never reads would keep its disk until another reply needs it.
          long timeoutNanos = spool.settings().sendTimeout().toNanos();
          Future<?> timer = loop.schedule(() -> sent.cancel(false), timeoutNanos, NANOSECONDS);
          var unused = sent.whenComplete((done, failure) -> timer.cancel(false));
          sink.onMade(reply.summary());
          sink.write(reply.head());
          sendFrom(0);
        });
    return sent;
  }

  /** From any thread: gives the reply up, which ends the client's connection. */
  void cut() {
    LOG.info(
        "closing a connection of {}, which reads too slowly while spool.quota is short",
        recipient.address().getHostAddress());
    loop.execute(() -> sent.cancel(false));
  }

  /** How long the client has now taken nothing. */
  synchronized long idleNanos() {
    return blocked ? spool.clock().getAsLong() - blockedAtNanos : 0;
  }

  boolean hasStalled() {
    return idleNanos() >= STALLED.toNanos();
  }

  synchronized boolean isSlow() {
    return lagNanos + idleNanos() >= SLOW.toNanos();
  }

  private synchronized void onBlocked() {
    if (!blocked) {
      blocked = true;
      blockedAtNanos = spool.clock().getAsLong();
    }
  }

  /** The lag is capped, so that a pause is soon forgiven. Bytes earn nothing in advance. */
  private synchronized void onUnblocked() {
    lagNanos = Math.min(STALLED.toNanos(), lagNanos + idleNanos());
    blocked = false;
  }

  private synchronized void onTaken(int bytes) {
    lagNanos = Math.max(0, lagNanos - bytes * NANOS_PER_BYTE);
  }

  private void sendFrom(long position) {
    if (sent.isDone() || !sink.isOpen()) {
      sent.cancel(false);
    } else if (position == reply.fileBytes()) {
      sink.write(reply.tail());
      sent.complete(true);
    } else if (!sink.isWritable()) {
      onBlocked();
      sink.onChange(() -> sendFrom(position));
      sink.flush();
    } else {
      onUnblocked();
      sink.onChange(() -> {});
      var unused =
          CompletableFuture.supplyAsync(() -> reply.read(position), spool.threads())
              .thenAcceptAsync(block -> send(block, position), loop)
              .whenCompleteAsync(
                  (written, failure) -> {
                    if (failure != null) {
                      sent.completeExceptionally(failure);
                    }
                  },
                  loop);
    }
  }

  private void send(ByteBuf block, long position) {
    if (sent.isDone()) {
      block.release();
      return;
    }
    int bytes = block.readableBytes();
    onTaken(bytes);
    sink.write(block);
    sink.flush();
    sendFrom(position + bytes);
  }
}
