package levee.proxy.size;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the rows of one subject, a query at a time, and records them in its series. */
sealed interface Counter permits RangeCounter, PartitionCounter {
  /**
   * Starts the next query; null if none would tell more. After a failure it may be called again.
   */
  @Nullable CompletableFuture<?> next();

  /** Whether it has something under way that an answer should wait for. */
  boolean isBusy();

  /** Asked when a scan is found too large: whether to go on a little, for a better estimate. */
  boolean refinesEstimate();
}
