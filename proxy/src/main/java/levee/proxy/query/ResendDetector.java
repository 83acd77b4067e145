package levee.proxy.query;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import levee.protocol.wire.Request;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a client library's automatic resends of a refused query: at most three, all within 0.7
 * s. Anything later is the application's own retry. Only a connection tells one client from another
 * behind the same address, so a resend on another connection counts as a new query.
 */
final class ResendDetector {
  private static final Duration WINDOW = Duration.ofMillis(900);
  private static final int MAX_RESENDS = 3;
  private static final long MAX_BYTES = 8_000_000;
  private static final int ENTRY_BYTES = 300;

  /** The first refusal of a query. */
  record First(RefusalReason reason, String id, AtomicInteger resends) {}

  private record Key(Object connection, Request.Query query) {}

  private final LongSupplier clock;
  private final Cache<Key, First> refused;

  /** After this there is nothing to find, which spares most queries the lookup. */
  private volatile long emptyFromNanos;

  ResendDetector(LongSupplier clock) {
    this.clock = clock;
    this.emptyFromNanos = clock.getAsLong();
    this.refused =
        Caffeine.newBuilder()
            .maximumWeight(MAX_BYTES)
            .weigher((Key key, First value) -> ENTRY_BYTES + key.query().sql().size())
            .expireAfterWrite(WINDOW)
            .ticker(clock::getAsLong)
            .executor(Runnable::run)
            .build();
  }

  void onRefused(Object connection, Request.Query query, RefusalReason reason, String id) {
    refused.put(new Key(connection, query), new First(reason, id, new AtomicInteger()));
    emptyFromNanos = clock.getAsLong() + WINDOW.toNanos();
  }

  /** Returns the refusal after which this query is a resend, if it is one. */
  @Nullable First onQuery(Object connection, Request.Query query, long nowNanos) {
    if (nowNanos - emptyFromNanos >= 0) {
      return null;
    }
    First first = refused.getIfPresent(new Key(connection, query));
    return first != null && first.resends().incrementAndGet() <= MAX_RESENDS ? first : null;
  }
}
