package levee.proxy.query;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import levee.protocol.wire.Request;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a client library's automatic resends of a refused query: at most three, all within 0.7
 * s, and not always on the same connection. Anything later is the application's own retry.
 */
final class ResendDetector {
  private static final Duration WINDOW = Duration.ofMillis(900);
  private static final int MAX_RESENDS = 3;
  private static final long MAX_BYTES = 8_000_000;
  private static final int ENTRY_BYTES = 300;

  private record Key(InetAddress client, Request.Query query) {}

  private record Refused(String id, AtomicInteger resends) {}

  private final LongSupplier clock;
  private final Cache<Key, Refused> refused;

  /** After this there is nothing to find, which spares most queries the lookup. */
  private volatile long emptyFromNanos;

  ResendDetector(LongSupplier clock) {
    this.clock = clock;
    this.emptyFromNanos = clock.getAsLong();
    this.refused =
        Caffeine.newBuilder()
            .maximumWeight(MAX_BYTES)
            .weigher((Key key, Refused value) -> ENTRY_BYTES + key.query().sql().size())
            .expireAfterWrite(WINDOW)
            .ticker(clock::getAsLong)
            .executor(Runnable::run)
            .build();
  }

  void onRefused(InetAddress client, Request.Query query, String id) {
    refused.put(new Key(client, query), new Refused(id, new AtomicInteger()));
    emptyFromNanos = clock.getAsLong() + WINDOW.toNanos();
  }

  /** Returns the id of the refusal that this query repeats, if it does. */
  @Nullable String onQuery(InetAddress client, Request.Query query, long nowNanos) {
    if (nowNanos - emptyFromNanos >= 0) {
      return null;
    }
    Refused first = refused.getIfPresent(new Key(client, query));
    return first != null && first.resends().incrementAndGet() <= MAX_RESENDS ? first.id() : null;
  }
}
