package levee.protocol.schema;

/** A span of Unix milliseconds that includes both its ends, so it is never empty. */
public record TimeRange(long fromMs, long toMs) {
  public TimeRange {
    if (fromMs > toMs) {
      throw new IllegalArgumentException("empty range: " + fromMs + " to " + toMs);
    }
  }
}
