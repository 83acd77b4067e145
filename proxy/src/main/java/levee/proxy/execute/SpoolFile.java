package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of one reply that is on disk, if any. Its methods block: call them on spool threads. */
final class SpoolFile {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolFile.class);

  private final Spool spool;
  private @Nullable FileChannel channel;
  private long chargedBytes;

  SpoolFile(Spool spool) {
    this.spool = spool;
  }

  /** Returns false, and writes nothing, if the spool's quota is used up. */
  synchronized boolean append(ByteBuf bytes) throws IOException {
    if (!spool.take(bytes.readableBytes())) {
      return false;
    }
    chargedBytes += bytes.readableBytes();
    if (channel == null) {
      channel = spool.newChannel();
    }
    while (bytes.isReadable()) {
      bytes.readBytes(channel, bytes.readableBytes());
    }
    return true;
  }

  /** Adds up to {@code length} bytes from that place in the file, and at least one. */
  synchronized void read(long position, int length, ByteBuf out) throws IOException {
    if (channel == null || out.writeBytes(channel, position, length) <= 0) {
      throw new EOFException("the spool file is closed or cut short");
    }
  }

  synchronized long bytes() {
    return chargedBytes;
  }

  synchronized void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LOG.warn("cannot close a spool file: {}", e.toString());
    }
    channel = null;
    spool.giveBack(chargedBytes);
    chargedBytes = 0;
  }
}
