package levee.proxy.execute;

import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;

/**
 * Walks a range from one end to the other in parts that meet exactly. The present part can be
 * narrowed any number of times before it is passed. The first is as wide as a part can be.
 */
final class SliceRanges {
  /** A fifth of Riak's stock limit. Even empty, so many quanta hold a worker for about 0.2 s. */
  private static final long MAX_QUANTA = 1000;

  private final long quantumMs;
  private final boolean latestFirst;
  private final boolean cuttable;
  private TimeRange left;
  private boolean done;
  private long maxWidthMs;
  private long widthMs;

  private SliceRanges(TimeRange range, long quantumMs, boolean latestFirst, boolean cuttable) {
    this.quantumMs = quantumMs;
    this.latestFirst = latestFirst;
    this.cuttable = cuttable;
    this.left = range;
    this.maxWidthMs =
        quantumMs > Long.MAX_VALUE / MAX_QUANTA ? Long.MAX_VALUE : quantumMs * MAX_QUANTA;
    this.widthMs = maxWidthMs;
  }

  /** The scan's range must not start before 0. With no quantum, it has one part. */
  static SliceRanges of(Scan scan, boolean latestFirst) {
    TimeRange range = scan.range();
    Quantum quantum = scan.schema().quantum();
    return range == null || quantum == null
        ? uncut()
        : new SliceRanges(range, quantum.widthMs(), latestFirst, true);
  }

  /** One part, which is the scan as it is. */
  static SliceRanges uncut() {
    return new SliceRanges(new TimeRange(0, 0), 1, false, false);
  }

  boolean isCuttable() {
    return cuttable;
  }

  boolean done() {
    return done;
  }

  boolean isLast() {
    return current().equals(left);
  }

  boolean canNarrow() {
    TimeRange part = current();
    return part.fromMs() < part.toMs();
  }

  /** A part of several quanta is cut at a quantum's edge, so that none is read by two slices. */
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

  /** This share of the part, at the end that the walk reaches last. */
  TimeRange farEnd(double share) {
    TimeRange part = current();
    return part.part(!latestFirst, share * (double) part.widthMs());
  }

  /** Shrinks the part to at most this share, below 1, of itself. One millisecond cannot shrink. */
  boolean narrow(double factor) {
    if (!canNarrow()) {
      return false;
    }
    TimeRange part = current();
    widthMs = Math.min(scaled(part, factor), part.toMs() - part.fromMs());
    return true;
  }

  /** Makes the present part no wider than this. */
  SliceRanges startingAt(long mostMs) {
    widthMs = Math.max(1, Math.min(widthMs, mostMs));
    return this;
  }

  /** Keeps every later part as narrow as this one. */
  void stayNarrow() {
    maxWidthMs = widthMs;
  }

  /** Moves on to a part about this many times as wide. */
  void pass(double factor) {
    TimeRange part = current();
    done = part.equals(left);
    if (!done) {
      widthMs = Math.min(scaled(part, factor), maxWidthMs);
      left =
          latestFirst
              ? new TimeRange(left.fromMs(), part.fromMs() - 1)
              : new TimeRange(part.toMs() + 1, left.toMs());
    }
  }

  /** Makes a part that has been passed the present one again, and so all that followed it. */
  void returnTo(TimeRange part) {
    left =
        latestFirst
            ? new TimeRange(left.fromMs(), part.toMs())
            : new TimeRange(part.fromMs(), left.toMs());
    widthMs = scaled(part, 1);
    done = false;
  }

  private static long scaled(TimeRange part, double factor) {
    return Math.max(1, (long) Math.ceil((((double) (part.toMs() - part.fromMs())) + 1) * factor));
  }
}
