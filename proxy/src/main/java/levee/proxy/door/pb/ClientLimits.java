package levee.proxy.door.pb;

import io.netty.util.internal.PlatformDependent;
import java.time.Duration;
import levee.proxy.config.Section;

/**
 * The {@code limits} section, as far as it is about connections and frames.
 *
 * @param connections clients connected at once
 * @param frameBytes the size of one request
 * @param inflatedBytes the size that a compressed query may inflate to
 * @param pipelined requests of one client that are read ahead; further ones wait in its socket
 * @param bufferedBytes the memory of all requests that did not arrive in one piece
 * @param frameTime how long a client may take to finish a request that it has begun
 * @param unreadTime how long a client may leave a reply unread
 */
public record ClientLimits(
    int connections,
    int frameBytes,
    int inflatedBytes,
    int pipelined,
    long bufferedBytes,
    Duration frameTime,
    Duration unreadTime) {
  private static final long MAX_BYTES = 1L << 30;

  public static ClientLimits from(Section section) {
    return new ClientLimits(
        section.integer("connections", 20_000, 1, Integer.MAX_VALUE),
        size(section, "frame_size", 64_000_000),
        size(section, "inflated_size", 4_000_000),
        section.integer("pipelined", 128, 1, 65_536),
        // Replies need direct memory too, and a small heap means little of it.
        Math.min(
            section.size("buffered_size", 256_000_000), PlatformDependent.maxDirectMemory() / 3),
        section.positiveDuration("frame_time", Duration.ofSeconds(60)),
        section.positiveDuration("unread_time", Duration.ofMinutes(2)));
  }

  private static int size(Section section, String key, long defaultBytes) {
    long bytes = section.size(key, defaultBytes);
    section.require(key, bytes > 0 && bytes <= MAX_BYTES, "must be from 1 byte to 1GiB");
    return (int) bytes;
  }
}
