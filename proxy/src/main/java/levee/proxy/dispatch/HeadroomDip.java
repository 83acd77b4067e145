package levee.proxy.dispatch;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import levee.model.ledger.Headroom.Known;

/**
 * How one node's headroom moved around a query.
 *
 * <p>Riak's memory peaks as it replies, and over four fifths is still resident two seconds later. A
 * sample from those two seconds has therefore caught the peak; any other shows only a part of it.
 *
 * @param steadySinceNanos when the first of the two samples before the query was taken
 * @param driftBytes how far those two differ
 * @param depthBytes the fall from the second to the lowest sample
 * @param caught whether the depth is the whole peak
 * @param unreturnedBytes how much of it was still gone in the first sample after the memory should
 *     have come back; negative if there was more headroom than before
 */
public record HeadroomDip(
    long steadySinceNanos, long driftBytes, long depthBytes, boolean caught, long unreturnedBytes) {
  public static final Duration CATCH_WINDOW = Duration.ofSeconds(2);

  /** By then the allocator has given back all that it will. */
  public static final Duration LINGER = Duration.ofSeconds(12);

  /** The share of the peak that is typically resident just after the reply, and its fall. */
  private static final double SHARE_AT_REPLY = 0.93;

  private static final double DECAY_PER_SECOND = 0.04;

  /** Empty until there are two samples before the query, and one after its memory has lingered. */
  static Optional<HeadroomDip> of(HeadroomSamples samples, long startNanos, long endNanos) {
    List<Known> before = samples.lastBefore(startNanos, 2);
    Optional<Known> after = samples.firstAfter(endNanos + LINGER.toNanos());
    if (before.size() < 2 || after.isEmpty()) {
      return Optional.empty();
    }
    long restBytes = before.get(1).bytes();
    long depthBytes = 0;
    boolean caught = false;
    for (Known sample : samples.between(startNanos, endNanos + CATCH_WINDOW.toNanos())) {
      long lateNanos = sample.sampledAtNanos() - endNanos;
      double remaining = lateNanos < 0 ? 1 : SHARE_AT_REPLY - DECAY_PER_SECOND * lateNanos / 1e9;
      depthBytes = Math.max(depthBytes, (long) ((restBytes - sample.bytes()) / remaining));
      caught |= lateNanos >= 0;
    }
    return Optional.of(
        new HeadroomDip(
            before.get(0).sampledAtNanos(),
            Math.abs(before.get(0).bytes() - restBytes),
            depthBytes,
            caught,
            restBytes - after.get().bytes()));
  }
}
