package levee.proxy.query;

import org.jspecify.annotations.Nullable;

/** The totals of one form, table or client. Thread-safe. */
public final class Tally {
  /** What tallies can be ranked by. */
  public enum Measure {
    BYTES,
    CALLS,
    REFUSALS,
    ROWS,
    TIME
  }

  private volatile @Nullable String table;
  private long calls;
  private long refusals;
  private long wouldRefuse;
  private long rows;
  private long bytes;
  private long maxBytes;
  private double timeMs;
  private double maxTimeMs;

  Tally() {}

  Tally about(@Nullable String name) {
    if (table == null) {
      table = name;
    }
    return this;
  }

  synchronized void addCall(long returned, long priceBytes, long nanos) {
    calls++;
    rows += returned;
    // The price of an absurd range is huge, and a few of them would overflow the sum.
    bytes += Math.min(priceBytes, Long.MAX_VALUE - bytes);
    maxBytes = Math.max(maxBytes, priceBytes);
    double ms = (double) nanos / 1e6;
    timeMs += ms;
    maxTimeMs = Math.max(maxTimeMs, ms);
  }

  synchronized void addRefusal(boolean observed) {
    if (observed) {
      wouldRefuse++;
    } else {
      refusals++;
    }
  }

  synchronized double get(Measure measure) {
    return switch (measure) {
      case BYTES -> (double) bytes;
      case CALLS -> (double) calls;
      case REFUSALS -> (double) (refusals + wouldRefuse);
      case ROWS -> (double) rows;
      case TIME -> timeMs;
    };
  }

  synchronized Digests.Digest digest(String id, @Nullable String form) {
    return new Digests.Digest(
        id,
        form,
        table,
        calls,
        refusals,
        wouldRefuse,
        rows,
        bytes,
        maxBytes,
        rounded(timeMs),
        rounded(maxTimeMs));
  }

  private static double rounded(double ms) {
    return Math.rint(ms * 1000) / 1000;
  }
}
