package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;

/** Makes a scan's rows known exactly, by reading what the index lacks and keeping none of it. */
final class RowCounter {
  private RowCounter() {}

  /**
   * Completes once the rows are known, or the watcher has said to stop.
   *
   * @param maxWidthMs the longest range of one slice
   */
  static CompletableFuture<Void> count(
      QueryExecutor shared,
      Pace pace,
      Scan scan,
      int sqlBytes,
      long maxWidthMs,
      SliceReader.Watcher watcher) {
    Queue<Scan> parts = new ArrayDeque<>(shared.sizer.inexactParts(SlicePlan.allRowsOf(scan)));
    SliceReader.Watcher stopsAll =
        (slice, shown) ->
            watcher
                .onSlice(slice, shown)
                .thenApply(
                    goOn -> {
                      if (!goOn) {
                        parts.clear();
                      }
                      return goOn;
                    });
    shared.counting.incrementAndGet();
    return Turns.repeat(
            pace.caller().loop(),
            () -> {
              Scan part = parts.poll();
              if (part == null) {
                return completedFuture(Turns.DONE);
              }
              SliceRanges ranges = SliceRanges.of(part, false).startingAt(maxWidthMs);
              ranges.stayNarrow();
              var finder =
                  new SliceFinder(
                      shared,
                      pace,
                      part.asFetched(),
                      sqlBytes,
                      shared.cautious(ranges, part, pace.caller()));
              return new SliceReader(shared, pace, scan, finder, new CountingTarget(scan), stopsAll)
                  .run(null)
                  .thenApply(read -> 0L);
            })
        .whenComplete((done, failure) -> shared.counting.decrementAndGet());
  }
}
