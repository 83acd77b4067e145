package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import levee.protocol.wire.Frames;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.ProxyHeaders;
import levee.proxy.plan.Formats;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one client's bytes into requests, within the limits. A request that arrives in one piece is
 * a slice of that piece. Any other is gathered in a buffer that grows with the bytes received, not
 * with the length announced.
 */
final class FrameReader {
  /** This much of a request is not charged, so that large requests cannot lock small ones out. */
  private static final int FREE_BYTES = 8 * 1024;

  private final Channel channel;
  private final ClientLimits limits;
  private final BufferBudget budget;
  private final Consumer<Inbound> out;

  private @Nullable ByteBuf partial;
  private boolean mayCharge;
  private long chargedBytes;
  private long bytesToSkip;
  private @Nullable Future<?> timer;

  FrameReader(Channel channel, ClientLimits limits, BufferBudget budget, Consumer<Inbound> out) {
    this.channel = channel;
    this.limits = limits;
    this.budget = budget;
    this.out = out;
  }

  /**
   * Takes over the chunk, and releases it.
   *
   * @param admitted false until a client has logged in; its large requests are then not kept
   */
  void read(ByteBuf chunk, boolean admitted) {
    mayCharge = admitted;
    try {
      while (chunk.isReadable()) {
        if (bytesToSkip > 0) {
          int skipped = (int) Math.min(bytesToSkip, chunk.readableBytes());
          chunk.skipBytes(skipped);
          bytesToSkip -= skipped;
        } else if (partial == null && holdsFrame(chunk)) {
          out.accept(new Inbound.Frame(chunk.readRetainedSlice((int) size(chunk)), budget, 0));
        } else {
          gather(chunk);
        }
      }
    } finally {
      chunk.release();
    }
    startTimer();
  }

  /** The time that Levee spends not reading is not the client's fault. */
  void setReading(boolean reading) {
    if (channel.config().isAutoRead() != reading) {
      channel.config().setAutoRead(reading);
      stopTimer();
      startTimer();
    }
  }

  /** Whether no request has been begun. */
  boolean isIdle() {
    return partial == null;
  }

  /** Drops the unfinished request and all bytes to come. */
  void close() {
    dropPartial();
    bytesToSkip = Long.MAX_VALUE;
  }

  private static long size(ByteBuf frame) {
    return Frames.LENGTH_BYTES + frame.getUnsignedInt(frame.readerIndex());
  }

  private boolean holdsFrame(ByteBuf chunk) {
    if (chunk.readableBytes() < Frames.HEADER_BYTES) {
      return false;
    }
    long size = size(chunk);
    return size >= Frames.HEADER_BYTES
        && size <= Math.min(chunk.readableBytes(), limits.frameBytes());
  }

  private void gather(ByteBuf chunk) {
    if (partial == null) {
      partial = channel.alloc().directBuffer(Frames.HEADER_BYTES);
    }
    ByteBuf frame = partial;
    fill(frame, chunk, Frames.LENGTH_BYTES);
    if (frame.readableBytes() < Frames.LENGTH_BYTES) {
      return;
    }
    long size = size(frame);
    if (size == Frames.LENGTH_BYTES) {
      end(new Inbound.Empty());
    } else if (size > limits.frameBytes()) {
      boolean header = ProxyHeaders.isStart(frame.getInt(frame.readerIndex()));
      end(new Inbound.Fatal(header ? ProxyHeaders.unexpected() : tooLarge(size)));
    } else {
      fill(frame, chunk, Frames.HEADER_BYTES);
      gatherBody(frame, chunk, (int) size);
    }
  }

  private void gatherBody(ByteBuf frame, ByteBuf chunk, int size) {
    int needed = (int) Math.min(size, (long) frame.readableBytes() + chunk.readableBytes());
    if (needed > frame.capacity() && !grow(frame, (int) Math.min(size, 2L * needed))) {
      bytesToSkip = (long) size - frame.readableBytes();
      int code = Frames.code(frame);
      dropPartial();
      String why = "too many large requests are under way (limits.buffered_size); send it again";
      out.accept(new Inbound.Skipped(Refusal.of(RefusalReason.OVER_LIMIT, why), code));
      return;
    }
    fill(frame, chunk, size);
    if (frame.readableBytes() == size) {
      Inbound whole = new Inbound.Frame(frame, budget, chargedBytes);
      partial = null;
      chargedBytes = 0;
      stopTimer();
      out.accept(whole);
    }
  }

  private static void fill(ByteBuf frame, ByteBuf chunk, int upTo) {
    int wanted = Math.max(0, upTo - frame.readableBytes());
    frame.writeBytes(chunk, Math.min(wanted, chunk.readableBytes()));
  }

  private boolean grow(ByteBuf frame, int capacity) {
    long more = Math.max(0, capacity - FREE_BYTES) - chargedBytes;
    if (more > 0 && !(mayCharge && budget.take(more))) {
      return false;
    }
    chargedBytes += more;
    frame.capacity(capacity);
    return true;
  }

  private Refusal tooLarge(long size) {
    return Refusal.of(
        RefusalReason.OVER_LIMIT,
        "a request of %s is over the limit of %s (limits.frame_size), or this is not Riak's protocol"
            .formatted(Formats.bytes(size), Formats.bytes(limits.frameBytes())));
  }

  private void end(Inbound last) {
    close();
    out.accept(last);
  }

  private void dropPartial() {
    if (partial != null) {
      partial.release();
      partial = null;
    }
    budget.giveBack(chargedBytes);
    chargedBytes = 0;
    stopTimer();
  }

  private void startTimer() {
    if (partial != null && timer == null && channel.config().isAutoRead()) {
      timer =
          channel
              .eventLoop()
              .schedule(this::onTooSlow, limits.frameTime().toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void onTooSlow() {
    String why = "a request was begun but not finished within %s (limits.frame_time)";
    end(
        new Inbound.Fatal(
            Refusal.of(
                RefusalReason.OVER_LIMIT, why.formatted(Formats.duration(limits.frameTime())))));
  }
}
