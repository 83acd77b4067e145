package levee.model.density;

import levee.protocol.schema.TimeRange;

/** What a count found. With no rows, the two times mean nothing. */
public record Count(long rows, long firstMs, long lastMs) {
  /** A count that does not say where in its window the rows lie. */
  public static Count of(long rows, TimeRange window) {
    return new Count(rows, window.fromMs(), window.endMs() - 1);
  }
}
