package levee.proxy.cluster;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.LongSupplier;
import levee.protocol.result.Result;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/**
 * Caches schemas and the default zone. That a table is missing is never cached, so one created
 * later or elsewhere is found by its first query. Thread-safe; a future that is not complete at
 * once fails as the cluster's does.
 */
public final class Catalog {
  private static final int MAX_TABLES = 10_000;

  /** Riak TS cannot alter or drop a table, but a cluster can be rebuilt under the same address. */
  private static final Duration SCHEMA_REFRESH = Duration.ofSeconds(30);

  /** An operator's change of the zone takes effect at once, so it is trusted only briefly. */
  private static final Duration ZONE_LIFE = Duration.ofSeconds(1);

  /** Where the answers come from. */
  public interface Cluster {
    CompletableFuture<Result> ask(int preferredNode, ByteString sql);
  }

  private record Entry(CompletableFuture<TableSchema> schema, long askedAtNanos) {}

  private final Cluster cluster;
  private final ZoneSource zoneSource;
  private final LongSupplier clock;
  private final Cache<String, Entry> known;
  private final ConcurrentMap<String, CompletableFuture<TableSchema>> asking =
      new ConcurrentHashMap<>();
  private final AsyncCache<Boolean, ZoneOffset> zone;

  public Catalog(Cluster cluster, ZoneSource zoneSource, LongSupplier clock) {
    this.zoneSource = zoneSource;
    this.cluster = cluster;
    this.clock = clock;
    this.known = Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();
    this.zone =
        Caffeine.newBuilder()
            .expireAfterWrite(ZONE_LIFE)
            .ticker(clock::getAsLong)
            .executor(Runnable::run)
            .buildAsync();
  }

  /** Whether a failure of {@link #schema} means that there is no such table. */
  public static boolean isMissingTable(Throwable failure) {
    return Failures.unwrap(failure) instanceof RiakException riak
        && (riak.error().code() == RiakError.TABLE_INACTIVE
            || riak.error().message().contains("is not active"));
  }

  public CompletableFuture<TableSchema> schema(String table) {
    return schema(table, Topology.NONE);
  }

  /** A new table takes a moment to reach other nodes, so the client's own node is asked. */
  public CompletableFuture<TableSchema> schema(String table, int preferredNode) {
    Entry entry = known.getIfPresent(table);
    if (entry == null) {
      return describe(table, preferredNode);
    }
    long now = clock.getAsLong();
    if (now - entry.askedAtNanos() > SCHEMA_REFRESH.toNanos()) {
      known.put(table, new Entry(entry.schema(), now));
      var unused = describe(table, preferredNode);
    }
    return entry.schema();
  }

  /** The schema if it is known. If not, it is asked for, so that the next caller has it. */
  public @Nullable TableSchema atHand(String table) {
    CompletableFuture<TableSchema> schema = schema(table);
    return schema.isDone() && !schema.isCompletedExceptionally() ? schema.join() : null;
  }

  public void forget(String table) {
    known.invalidate(table);
  }

  /** The zone of date strings that name none. */
  public CompletableFuture<ZoneOffset> defaultZone(TableSchema schema, int preferredNode) {
    CompletableFuture<ZoneOffset> recent = zone.getIfPresent(true);
    if (recent != null) {
      return recent;
    }
    Optional<CompletableFuture<ZoneOffset>> asked = zoneSource.ask(schema, preferredNode);
    asked.ifPresent(answer -> zone.put(true, answer));
    return asked.orElseGet(() -> CompletableFuture.completedFuture(ZoneOffset.UTC));
  }

  private CompletableFuture<TableSchema> describe(String table, int preferredNode) {
    CompletableFuture<TableSchema> mine = new CompletableFuture<>();
    CompletableFuture<TableSchema> shared = asking.putIfAbsent(table, mine);
    if (shared != null) {
      return shared;
    }
    var unused =
        CompletableFuture.completedFuture(table)
            .thenCompose(name -> cluster.ask(preferredNode, SqlWriter.describe(name)))
            .thenApply(answer -> store(TableSchema.fromDescribe(table, answer.rows())))
            .whenComplete(
                (schema, failure) -> {
                  asking.remove(table);
                  if (failure == null) {
                    mine.complete(schema);
                    return;
                  }
                  if (isMissingTable(failure)) {
                    forget(table);
                  }
                  mine.completeExceptionally(failure);
                });
    return mine;
  }

  /** Keeps the instance that is in use while it is still right, so comparing schemas is cheap. */
  private TableSchema store(TableSchema fresh) {
    Entry old = known.getIfPresent(fresh.name());
    TableSchema schema =
        old != null && old.schema().join().equals(fresh) ? old.schema().join() : fresh;
    known.put(
        schema.name(), new Entry(CompletableFuture.completedFuture(schema), clock.getAsLong()));
    return schema;
  }
}
