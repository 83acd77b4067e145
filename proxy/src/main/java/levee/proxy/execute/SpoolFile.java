package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of one reply that is on disk, if any, and who still needs it. The methods that touch the
 * disk block: call them on spool threads.
 */
final class SpoolFile {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolFile.class);

  private enum State {
    GROWING,
    SEALED,
    CLOSED
  }

  private final Spool spool;
  private final InetAddress owner;
  private final AtomicReference<State> state = new AtomicReference<>(State.GROWING);
  private final List<SpoolReader> readers = new CopyOnWriteArrayList<>();

  /** By Levee itself, first of all by whoever makes the reply. Readers come only during one. */
  private final AtomicInteger holds = new AtomicInteger(1);

  private volatile long bytes;
  private @Nullable FileChannel channel;

  SpoolFile(Spool spool, InetAddress owner) {
    this.spool = spool;
    this.owner = owner;
  }

  /** Returns false, and is closed, if the quota has no room for it. It may wait for room. */
  boolean append(ByteBuf more) throws IOException {
    // Outside this file's lock, since making room closes other files.
    return spool.quota().take(this, more.readableBytes()) && write(more);
  }

  private synchronized boolean write(ByteBuf more) throws IOException {
    if (!isGrowing()) {
      return false;
    }
    if (channel == null) {
      channel = spool.newChannel();
    }
    while (more.isReadable()) {
      more.readBytes(channel, more.readableBytes());
    }
    bytes = channel.position();
    return true;
  }

  /** The reply is whole. Returns false if the quota has taken its room back meanwhile. */
  boolean seal() {
    return state.compareAndSet(State.GROWING, State.SEALED);
  }

  /** Lets the file grow no more, unless it has just been sealed. It is then to be closed. */
  boolean condemn() {
    return state.compareAndSet(State.GROWING, State.CLOSED);
  }

  boolean isGrowing() {
    return state.get() == State.GROWING;
  }

  /** Adds up to {@code length} bytes from that place in the file, and at least one. */
  synchronized void read(long position, int length, ByteBuf out) throws IOException {
    if (channel == null || out.writeBytes(channel, position, length) <= 0) {
      throw new EOFException("the spool file is closed or cut short");
    }
  }

  long bytes() {
    return bytes;
  }

  InetAddress owner() {
    return owner;
  }

  void hold() {
    holds.incrementAndGet();
  }

  void release() {
    holds.decrementAndGet();
    closeIfUnused();
  }

  void addReader(SpoolReader reader) {
    readers.add(reader);
  }

  void removeReader(SpoolReader reader) {
    readers.remove(reader);
    closeIfUnused();
  }

  private void closeIfUnused() {
    if (bytes > 0 && isKeptOnlyFor(reader -> false)) {
      spool.threads().execute(this::close);
    }
  }

  /** Whether nobody needs the file but readers of this kind. */
  boolean isKeptOnlyFor(Predicate<SpoolReader> kind) {
    return holds.get() == 0 && readers.stream().allMatch(kind);
  }

  /** How long none of its readers has taken anything. */
  long idleNanos() {
    return readers.stream().mapToLong(SpoolReader::idleNanos).min().orElse(Long.MAX_VALUE);
  }

  /** Ends the connections of those who still read, and closes the file. */
  void evict() {
    readers.forEach(SpoolReader::cut);
    close();
  }

  /** It may be called again. */
  synchronized void close() {
    state.set(State.CLOSED);
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LOG.warn("cannot close a spool file: {}", e.toString());
    }
    channel = null;
    bytes = 0;
    spool.quota().giveBack(this);
  }
}
