package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/** Says how wide one query's parts may be where their bounds are presumed, and not probed. */
final class PresumedParts {
  /** A part aims this far under its room, and the piece at its far end under that of a part. */
  private static final double AIM = 0.85;

  private static final double AIM_OF_FAR_END = 0.55;

  private final QueryExecutor shared;
  private final Pace pace;
  private final Scan scan;
  private final SliceRanges ranges;
  private @Nullable TimeRange farEndSeenOf;

  PresumedParts(QueryExecutor shared, Pace pace, Scan scan, SliceRanges ranges) {
    this.shared = shared;
    this.pace = pace;
    this.scan = scan;
    this.ranges = ranges;
  }

  /**
   * The share of itself that the part is to be narrowed to; 1 if it is not. Some rows are presumed
   * of any part, so narrowing it for their sake would never end.
   */
  double narrowing(Size size, long roomBytes, long atRestRoomBytes) {
    long leastBytes =
        shared.presumed.leastBytes(size) + shared.sizer.statementBytes(scan, size.sqlBytes());
    long ownBytes =
        Math.max(
            QueryExecutor.presumedRoomBytes(roomBytes),
            Math.min(Math.max(roomBytes, atRestRoomBytes), 2 * leastBytes));
    return size.bound().bytes() > ownBytes && (double) leastBytes < AIM * (double) ownBytes
        ? Math.max(0.5, AIM / Math.max(1, shared.overrun(size, ownBytes)))
        : 1;
  }

  /**
   * A range may begin long before its series does, so empty parts say nothing of the next. This
   * reads a narrow piece at the far end of a wide one first, if that is still to be done.
   */
  Optional<CompletableFuture<Void>> readFarEnd(Size size, long roomBytes) {
    if (ranges.current().equals(farEndSeenOf) || !shared.risk.isNew(scan)) {
      return Optional.empty();
    }
    Size unseen = shared.sizer.size(size.scan(), size.sqlBytes(), Encoding.TTB);
    double overrun =
        shared.overrun(
            shared.presumed.of(unseen, scan, false).orElse(unseen),
            QueryExecutor.presumedRoomBytes(roomBytes));
    if (overrun <= 1) {
      return Optional.empty();
    }
    farEndSeenOf = ranges.current();
    return Optional.of(
        RowCounter.count(
            shared,
            pace,
            scan.over(ranges.farEnd(AIM_OF_FAR_END / overrun)),
            size.sqlBytes(),
            Long.MAX_VALUE,
            (slice, shown) -> completedFuture(true)));
  }
}
