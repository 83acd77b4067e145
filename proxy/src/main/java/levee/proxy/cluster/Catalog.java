package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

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
 * once fails as the look-up does.
 */
public final class Catalog {
  private static final int MAX_TABLES = 10_000;

  /** Riak TS cannot alter or drop a table, but a cluster can be rebuilt under the same address. */
  private static final Duration SCHEMA_REFRESH = Duration.ofSeconds(30);

  /** An operator's change of the zone takes effect at once, so it is trusted only briefly. */
  private static final Duration ZONE_LIFE = Duration.ofSeconds(1);

  /** Where the schemas come from. */
  public interface Describer {
    CompletableFuture<Result> ask(int preferredNode, ByteString sql);
  }

  private record LookUp<T>(CompletableFuture<T> answer, long askedAtNanos) {
    /** One that is slow is not shared, so that it holds up only those who were there first. */
    boolean serves(long nowNanos, Duration life) {
      Duration limit = answer.isDone() ? life : NodeConnections.SLOW_LOOK_UP;
      return !answer.isCompletedExceptionally() && nowNanos - askedAtNanos < limit.toNanos();
    }
  }

  private final Describer describer;
  private final ZoneSource zoneSource;
  private final LongSupplier clock;
  private final Cache<String, LookUp<TableSchema>> known =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();
  private final ConcurrentMap<String, LookUp<TableSchema>> asking = new ConcurrentHashMap<>();
  private volatile @Nullable LookUp<ZoneOffset> zone;

  public Catalog(Describer describer, ZoneSource zoneSource, LongSupplier clock) {
    this.describer = describer;
    this.zoneSource = zoneSource;
    this.clock = clock;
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
    LookUp<TableSchema> last = known.getIfPresent(table);
    long now = clock.getAsLong();
    if (last == null) {
      return describe(table, preferredNode, now);
    }
    if (!last.serves(now, SCHEMA_REFRESH)) {
      known.put(table, new LookUp<>(last.answer(), now));
      var unused = describe(table, preferredNode, now);
    }
    return last.answer();
  }

  /** The schema if it is known. If not, it is asked for, so that the next caller has it. */
  public @Nullable TableSchema cached(String table) {
    CompletableFuture<TableSchema> schema = schema(table);
    return schema.isDone() && !schema.isCompletedExceptionally() ? schema.join() : null;
  }

  /** One of the tables that have been asked about, if any has a quantum. */
  public Optional<TableSchema> anyWithQuantum() {
    return known.asMap().values().stream()
        .map(lookUp -> lookUp.answer().join())
        .filter(schema -> schema.quantum() != null)
        .findAny();
  }

  public void forget(String table) {
    known.invalidate(table);
  }

  /** The zone of date strings that name none. */
  public CompletableFuture<ZoneOffset> defaultZone(TableSchema schema, int preferredNode) {
    LookUp<ZoneOffset> last = zone;
    long now = clock.getAsLong();
    if (last != null && last.serves(now, ZONE_LIFE)) {
      return last.answer();
    }
    Optional<CompletableFuture<ZoneOffset>> asked = zoneSource.ask(schema, preferredNode);
    asked.ifPresent(answer -> zone = new LookUp<>(answer, now));
    return asked.orElseGet(() -> completedFuture(ZoneOffset.UTC));
  }

  private CompletableFuture<TableSchema> describe(String table, int preferredNode, long nowNanos) {
    LookUp<TableSchema> mine = new LookUp<>(new CompletableFuture<>(), nowNanos);
    LookUp<TableSchema> shared =
        asking.merge(table, mine, (old, same) -> old.serves(nowNanos, Duration.ZERO) ? old : mine);
    if (!mine.equals(shared)) {
      return shared.answer();
    }
    var unused =
        completedFuture(table)
            .thenCompose(name -> describer.ask(preferredNode, SqlWriter.describe(name)))
            .thenApply(answer -> store(TableSchema.fromDescribe(table, answer.rows())))
            .whenComplete(
                (schema, failure) -> {
                  asking.remove(table, mine);
                  if (failure == null) {
                    mine.answer().complete(schema);
                    return;
                  }
                  if (isMissingTable(failure)) {
                    forget(table);
                  }
                  mine.answer().completeExceptionally(failure);
                });
    return mine.answer();
  }

  /** Keeps the instance that is in use while it is still right, so comparing schemas is cheap. */
  private TableSchema store(TableSchema fresh) {
    LookUp<TableSchema> old = known.getIfPresent(fresh.name());
    TableSchema schema =
        old != null && old.answer().join().equals(fresh) ? old.answer().join() : fresh;
    known.put(schema.name(), new LookUp<>(completedFuture(schema), clock.getAsLong()));
    return schema;
  }
}
