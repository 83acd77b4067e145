package levee.model.density;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Unix milliseconds from {@code fromMs} up to but not including {@code endMs}. Never empty. */
public record Window(long fromMs, long endMs) {
  /** Riak stores no row at or before 0. The top is low enough that a sum of two times is exact. */
  public static final Window ALL = new Window(0, 1L << 61);

  public Window {
    if (fromMs < 0 || fromMs >= endMs || endMs > 1L << 61) {
      throw new IllegalArgumentException("not a window: " + fromMs + " to " + endMs);
    }
  }

  /** The window nearest to a range that includes both its ends. */
  public static Window inclusive(long fromMs, long toMs) {
    return new Window(clamp(fromMs), clamp(toMs) + 1);
  }

  private static long clamp(long timeMs) {
    return Math.max(0, Math.min(timeMs, ALL.endMs - 1));
  }

  public long widthMs() {
    return endMs - fromMs;
  }

  /** The longest part at one end that passes a test which only shorter parts pass more easily. */
  public @Nullable Window longest(boolean atEnd, Predicate<Window> fits) {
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
  public Window part(boolean atEnd, double widthMs) {
    long width = Math.max(1, Math.min(widthMs(), (long) widthMs));
    return atEnd ? new Window(endMs - width, endMs) : new Window(fromMs, fromMs + width);
  }

  long overlapMs(long otherFromMs, long otherEndMs) {
    return Math.max(0, Math.min(endMs, otherEndMs) - Math.max(fromMs, otherFromMs));
  }

  @Nullable Window within(long otherFromMs, long otherEndMs) {
    return overlapMs(otherFromMs, otherEndMs) == 0
        ? null
        : new Window(Math.max(fromMs, otherFromMs), Math.min(endMs, otherEndMs));
  }
}
