package levee.protocol.schema;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A span of Unix milliseconds that includes both its ends, so it is never empty. A client's range
 * can fill all 64 bits, so the arithmetic here is for one that is {@link #clamped}.
 */
public record TimeRange(long fromMs, long toMs) {
  /** Riak stores no row at or before 0. The top is low enough that a sum of two times is exact. */
  public static final TimeRange ALL = new TimeRange(0, (1L << 61) - 1);

  public TimeRange {
    if (fromMs > toMs) {
      throw new IllegalArgumentException("empty range: " + fromMs + " to " + toMs);
    }
  }

  /** From {@code fromMs} up to but not including {@code endMs}. */
  public static TimeRange until(long fromMs, long endMs) {
    return new TimeRange(fromMs, endMs - 1);
  }

  /** The nearest range inside {@link #ALL}. */
  public TimeRange clamped() {
    return fromMs >= 0 && toMs <= ALL.toMs ? this : new TimeRange(clamp(fromMs), clamp(toMs));
  }

  private static long clamp(long timeMs) {
    return Math.max(0, Math.min(timeMs, ALL.toMs));
  }

  /** The first millisecond after it. */
  public long endMs() {
    return toMs + 1;
  }

  public long widthMs() {
    return endMs() - fromMs;
  }

  /** The longest part at one end that passes a test which only shorter parts pass more easily. */
  public @Nullable TimeRange longest(boolean atEnd, Predicate<TimeRange> fits) {
    if (fits.test(this)) {
      return this;
    }
    long passes = 0;
    long fails = widthMs();
    while (fails - passes > 1) {
      long width = passes + (fails - passes) / 2;
      if (fits.test(part(atEnd, (double) width))) {
        passes = width;
      } else {
        fails = width;
      }
    }
    return passes == 0 ? null : part(atEnd, (double) passes);
  }

  /** The first or last {@code widthMs} of it: at least one millisecond, and at most all. */
  public TimeRange part(boolean atEnd, double widthMs) {
    long width = Math.max(1, Math.min(widthMs(), (long) widthMs));
    return atEnd ? until(endMs() - width, endMs()) : until(fromMs, fromMs + width);
  }

  public long overlapMs(long otherFromMs, long otherEndMs) {
    return Math.max(0, Math.min(endMs(), otherEndMs) - Math.max(fromMs, otherFromMs));
  }

  /** The part of it from {@code otherFromMs} up to {@code otherEndMs}, if there is one. */
  public @Nullable TimeRange within(long otherFromMs, long otherEndMs) {
    return overlapMs(otherFromMs, otherEndMs) == 0
        ? null
        : until(Math.max(fromMs, otherFromMs), Math.min(endMs(), otherEndMs));
  }
}
