package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import levee.proxy.plan.Rule;
import org.jspecify.annotations.Nullable;

/** The SELECTs under way, of which each client connection has one at most. Thread-safe. */
public final class RunningQueries {
  private static final int MAX_LISTED = 1000;

  private record Limited(InetAddress client, Rule rule) {}

  /** A query's place in the list, until it is closed. */
  final class Place {
    private final Long id = nextId.getAndIncrement();
    private final @Nullable Limited limited;
    private final int concurrent;

    private Place(RunningQuery query, @Nullable Rule limit) {
      limited = limit == null ? null : new Limited(query.caller().address(), limit);
      concurrent = limited == null ? 1 : counts.merge(limited, 1, Integer::sum);
      queries.put(id, query);
    }

    /** How many of its client's queries were under its limit when it came, itself included. */
    int concurrent() {
      return concurrent;
    }

    void close() {
      queries.remove(id);
      if (limited != null) {
        counts.computeIfPresent(limited, (same, count) -> count == 1 ? null : count - 1);
      }
    }
  }

  /** It starts anywhere, so that an id from another Levee is unlikely to name a query here. */
  private final AtomicLong nextId = new AtomicLong(ThreadLocalRandom.current().nextInt(1 << 29));

  private final Map<Long, RunningQuery> queries = new ConcurrentHashMap<>();
  private final Map<Limited, Integer> counts = new ConcurrentHashMap<>();
  private final LongSupplier clock;

  public RunningQueries(LongSupplier clock) {
    this.clock = clock;
  }

  Place add(RunningQuery query, @Nullable Rule limit) {
    return new Place(query, limit);
  }

  /** Oldest first. */
  public List<RunningQuery.View> list() {
    long nowNanos = clock.getAsLong();
    return queries.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .limit(MAX_LISTED)
        .map(each -> each.getValue().view(each.getKey().toString(), nowNanos))
        .toList();
  }

  public CompletableFuture<RunningQuery.Cancellation> cancel(String id) {
    RunningQuery query = id.matches("[0-9]{1,18}") ? queries.get(Long.valueOf(id)) : null;
    return query == null ? completedFuture(RunningQuery.Cancellation.NOT_FOUND) : query.cancel();
  }
}
