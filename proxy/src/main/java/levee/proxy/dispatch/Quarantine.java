package levee.proxy.dispatch;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import levee.model.cost.Price;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the heavy queries that were running when a node was lost, since one may be the cause
 * and would then take the nodes down in turn. Such a query is refused for a while, and heavy
 * queries on its series cost more for longer.
 */
public final class Quarantine {
  private static final int MAX_ENTRIES = 10_000;
  private static final Duration SURCHARGE_LIFE = Duration.ofHours(1);
  private static final int MAX_SURCHARGE = 4;

  private record Series(String table, List<Value> values) {}

  private record Rows(Series series, @Nullable TimeRange range) {}

  private final LongSupplier heavyBytes;
  private final Cache<Rows, Boolean> quarantined;
  private final Cache<Series, Integer> surcharges;

  /** A query is heavy if it is priced above {@code heavyBytes}. */
  public Quarantine(LongSupplier heavyBytes, Duration quarantine, LongSupplier clock) {
    this.heavyBytes = heavyBytes;
    this.quarantined = cache(quarantine, clock);
    this.surcharges = cache(SURCHARGE_LIFE, clock);
  }

  private static <K, V> Cache<K, V> cache(Duration life, LongSupplier clock) {
    return Caffeine.newBuilder()
        .maximumSize(MAX_ENTRIES)
        .expireAfterWrite(life)
        .ticker(clock::getAsLong)
        .executor(Runnable::run)
        .build();
  }

  public boolean isHeavy(Price price) {
    return price.bytes() > heavyBytes.getAsLong();
  }

  /** Returns whether the query is heavy, and so has become a suspect. */
  boolean onNodeLost(Scan scan, Price price) {
    if (!isHeavy(price)) {
      return false;
    }
    quarantined.put(new Rows(series(scan), scan.range()), true);
    surcharges.asMap().merge(series(scan), 2, (old, two) -> Math.min(old * two, MAX_SURCHARGE));
    return true;
  }

  public boolean holds(Scan scan, Price price) {
    return isHeavy(price) && quarantined.getIfPresent(new Rows(series(scan), scan.range())) != null;
  }

  public Price surcharge(Scan scan, Price price) {
    Integer factor = isHeavy(price) ? surcharges.getIfPresent(series(scan)) : null;
    return factor == null
        ? price
        : new Price(
            Math.min(Price.MAX, price.bytes() * factor),
            Math.min(Price.MAX, price.otherNodeBytes() * factor),
            price.workNanos(),
            price.stallNanos());
  }

  private static Series series(Scan scan) {
    return new Series(scan.schema().name(), scan.series());
  }
}
