package levee.proxy.execute;

import static java.util.Comparator.comparingLong;

import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Decides whose replies keep the spool's disk. Anyone may use all of it while there is room. When
 * there is none, a growing reply takes that of another, in this order:
 *
 * <ol>
 *   <li>one whose readers have stalled, or are slow and hold more than their share;
 *   <li>after a short wait for the readers, a growing one over its share, if it is within its own.
 * </ol>
 *
 * <p>Failing that, it is given up itself. So a reader that keeps up is never cut. Thread-safe.
 */
final class SpoolQuota {
  /** Long enough for a reader who has only just begun to show that it has stalled. */
  private static final Duration MAX_WAIT = SpoolReader.STALLED.plusMillis(500);

  private final long quotaBytes;
  private final LongSupplier clock;
  private final BooleanSupplier pause;
  private final Map<SpoolFile, Long> charges = new HashMap<>();
  private long usedBytes;

  /** The pause blocks for a moment, or returns false if there can be no waiting. */
  SpoolQuota(long quotaBytes, LongSupplier clock, BooleanSupplier pause) {
    this.quotaBytes = quotaBytes;
    this.clock = clock;
    this.pause = pause;
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  /** Blocks until there is room for more of a file. Returns false if the file was given up. */
  boolean take(SpoolFile file, long bytes) {
    long deadlineNanos = clock.getAsLong() + MAX_WAIT.toNanos();
    boolean mayWait = true;
    while (true) {
      Optional<SpoolFile> loser;
      synchronized (this) {
        if (!file.isGrowing()) {
          return false;
        }
        boolean fits = usedBytes + bytes <= quotaBytes;
        charge(file, fits ? bytes : 0);
        if (fits) {
          return true;
        }
        loser = loserTo(file, mayWait && clock.getAsLong() - deadlineNanos < 0);
        // At once, so that others who are short of room take no second file for the same bytes.
        loser.ifPresent(this::giveBack);
      }
      if (loser.isPresent()) {
        loser.get().evict();
      } else {
        mayWait = pause.getAsBoolean();
      }
    }
  }

  private void charge(SpoolFile file, long bytes) {
    charges.merge(file, bytes, Long::sum);
    usedBytes += bytes;
  }

  synchronized void giveBack(SpoolFile file) {
    Long bytes = charges.remove(file);
    usedBytes -= bytes == null ? 0 : bytes;
  }

  /** Empty if it is better to wait. */
  private Optional<SpoolFile> loserTo(SpoolFile needy, boolean mayWait) {
    Shares shares = new Shares();
    Optional<SpoolFile> slowest =
        charges.keySet().stream()
            .filter(
                file ->
                    file.isKeptOnlyFor(
                        shares.exceeds(file, needy)
                            ? SpoolReader::isSlow
                            : SpoolReader::hasStalled))
            .max(comparingLong(SpoolFile::idleNanos));
    if (slowest.isPresent()
        || (mayWait && !charges.keySet().stream().allMatch(SpoolFile::isGrowing))) {
      return slowest;
    }
    return charges.keySet().stream()
        .filter(file -> file.isGrowing() && shares.exceeds(file, needy))
        .filter(file -> !shares.exceeds(needy, file))
        .max(comparingLong(this::chargeOf))
        .or(() -> Optional.of(needy))
        .filter(SpoolFile::condemn);
  }

  private long chargeOf(SpoolFile file) {
    return charges.getOrDefault(file, 0L);
  }

  /** Addresses share the quota equally, and the replies of one address share what it holds. */
  private final class Shares {
    private final Map<InetAddress, Long> heldBytes = new HashMap<>();
    private final Map<InetAddress, Long> files = new HashMap<>();

    Shares() {
      charges.forEach(
          (file, bytes) -> {
            heldBytes.merge(file.owner(), bytes, Long::sum);
            files.merge(file.owner(), 1L, Long::sum);
          });
    }

    /** Whether a file is over its share, as its rival sees it. */
    boolean exceeds(SpoolFile file, SpoolFile rival) {
      long ownersBytes = heldBytes.getOrDefault(file.owner(), 0L);
      return file.owner().equals(rival.owner())
          ? chargeOf(file) > ownersBytes / files.getOrDefault(file.owner(), 1L)
          : ownersBytes > quotaBytes / heldBytes.size();
    }
  }
}
