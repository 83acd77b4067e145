package levee.proxy.size;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import levee.model.density.Span;
import org.jspecify.annotations.Nullable;

/** A series' rows a day, in equal steps from its first counted row to its last. */
public record RowRates(long rows, long fromMs, long endMs, List<Step> steps) {
  private static final int MAX_STEPS = 200;
  private static final long DAY_MS = Duration.ofDays(1).toMillis();

  /** A few rows in a moment, as a query for one reading counts, say nothing of a day. */
  private static final long MOMENT_MS = Duration.ofMinutes(10).toMillis();

  private static final long FEW_ROWS = 10;

  /**
   * The rate over the part of one step that has been counted.
   *
   * @param rowsPerDay null if too little of it has
   * @param stale whether some of it is due a recount
   */
  public record Step(@Nullable Double rowsPerDay, boolean stale) {}

  static RowRates of(List<Span> spans, long nowMs) {
    List<Span> counted = spans.stream().filter(span -> span.expiresAtMs() > 0).toList();
    List<Span> filled = counted.stream().filter(span -> span.rows() > 0).toList();
    if (filled.isEmpty()) {
      return new RowRates(0, 0, 0, List.of());
    }
    long fromMs = filled.get(0).fromMs();
    long endMs = filled.get(filled.size() - 1).endMs();
    double widthMs = (double) (endMs - fromMs);
    int count = (int) Math.max(1, Math.min(MAX_STEPS, widthMs / (double) MOMENT_MS));
    double stepMs = widthMs / count;
    return new RowRates(
        filled.stream().mapToLong(Span::rows).sum(),
        fromMs,
        endMs,
        IntStream.range(0, count)
            .mapToObj(i -> step(counted, (double) fromMs + i * stepMs, stepMs, nowMs))
            .toList());
  }

  private static Step step(List<Span> counted, double startMs, double stepMs, long nowMs) {
    double rows = 0;
    double countedMs = 0;
    boolean stale = false;
    for (Span span : counted) {
      double fromMs = (double) span.fromMs();
      double endMs = (double) span.endMs();
      double overlapMs = Math.min(endMs, startMs + stepMs) - Math.max(fromMs, startMs);
      if (overlapMs > 0) {
        rows += (double) span.rows() * overlapMs / (endMs - fromMs);
        countedMs += overlapMs;
        stale |= span.expiresAtMs() <= nowMs;
      }
    }
    boolean telling = Math.round(countedMs) >= MOMENT_MS || rows >= FEW_ROWS;
    return new Step(telling ? rows * (double) DAY_MS / countedMs : null, stale);
  }
}
