package levee.proxy.execute;

import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;

/**
 * Walks a range from one end to the other in windows that meet exactly. The present window can be
 * narrowed any number of times before it is passed.
 */
final class SliceRanges {
  /** A fifth of Riak's stock limit. Even empty, so many quanta hold a worker for about 0.2 s. */
  private static final long MAX_QUANTA = 1000;

  private final long quantumMs;
  private final boolean latestFirst;
  private TimeRange left;
  private boolean done;
  private long maxWidthMs;
  private long widthMs;

  /** The range must not start before 0. */
  SliceRanges(TimeRange range, Quantum quantum, boolean latestFirst) {
    this.quantumMs = quantum.widthMs();
    this.latestFirst = latestFirst;
    this.left = range;
    this.maxWidthMs =
        quantumMs > Long.MAX_VALUE / MAX_QUANTA ? Long.MAX_VALUE : quantumMs * MAX_QUANTA;
    this.widthMs = quantumMs;
  }

  boolean done() {
    return done;
  }

  /** A window of several quanta is cut at a quantum's edge, so that none is read by two slices. */
  TimeRange current() {
    if (left.toMs() - left.fromMs() < widthMs) {
      return left;
    }
    long unitMs = widthMs / 2 >= quantumMs ? quantumMs : 1;
    if (latestFirst) {
      long fromMs = left.toMs() - widthMs + 1;
      return new TimeRange(fromMs + Math.floorMod(-fromMs, unitMs), left.toMs());
    }
    long endMs = left.fromMs() + widthMs;
    return new TimeRange(left.fromMs(), endMs - endMs % unitMs - 1);
  }

  /** Shrinks the window to at most this part, below 1, of itself. One millisecond cannot shrink. */
  boolean narrow(double factor) {
    TimeRange window = current();
    if (window.fromMs() == window.toMs()) {
      return false;
    }
    widthMs = Math.min(scaled(window, factor), window.toMs() - window.fromMs());
    return true;
  }

  /** Keeps every later window as narrow as this one. */
  void stayNarrow() {
    maxWidthMs = widthMs;
  }

  /** Moves on to a window about this many times as wide. */
  void pass(double factor) {
    TimeRange window = current();
    done = window.equals(left);
    if (!done) {
      widthMs = Math.min(scaled(window, factor), maxWidthMs);
      left =
          latestFirst
              ? new TimeRange(left.fromMs(), window.fromMs() - 1)
              : new TimeRange(window.toMs() + 1, left.toMs());
    }
  }

  private static long scaled(TimeRange window, double factor) {
    return Math.max(1, (long) (((double) (window.toMs() - window.fromMs()) + 1) * factor));
  }
}
