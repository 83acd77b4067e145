package levee.proxy.size;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.function.LongSupplier;
import levee.model.density.Series;
import levee.protocol.schema.TimeRange;

/**
 * The ranges over which counts were lately spread, so that a repeat is refused with no more. They
 * are soon forgotten: a later try then adds counts, and a wrong refusal does not last.
 */
final class Scoutings {
  private final Cache<Key, Boolean> lately;

  private record Key(Series series, TimeRange window) {}

  Scoutings(LongSupplier nanos) {
    lately =
        Caffeine.newBuilder()
            .maximumSize(1024)
            .ticker(nanos::getAsLong)
            .expireAfterWrite(Duration.ofSeconds(30))
            .executor(Runnable::run)
            .build();
  }

  void add(IndexedScan subject) {
    lately.put(new Key(subject.series(), subject.window()), true);
  }

  boolean contains(IndexedScan subject) {
    return lately.getIfPresent(new Key(subject.series(), subject.window())) != null;
  }
}
