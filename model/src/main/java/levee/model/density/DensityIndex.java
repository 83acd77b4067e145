package levee.model.density;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import levee.protocol.schema.TimeRange;

/** All series of all tables, within a memory cap. An evicted series is unknown again. */
public final class DensityIndex {
  private final Duration maxAge;
  private final ConcurrentMap<String, TableDensity> tables = new ConcurrentHashMap<>();
  private final Cache<SeriesId, Series> cache;
  private final LongAdder revisions = new LongAdder();
  private final Consumer<Series> weigh = this::weigh;

  /** The series take at most this much heap together, and a count is fresh for this long. */
  public DensityIndex(long memoryBytes, Duration maxAge) {
    this.maxAge = maxAge;
    cache =
        Caffeine.newBuilder()
            .maximumWeight(memoryBytes)
            .<SeriesId, Series>weigher((id, series) -> series.heapBytes())
            .executor(Runnable::run)
            .build();
  }

  /**
   * A table. If it was known under another definition, all that was known of it is forgotten.
   *
   * @param definition any text that changes when the table's columns or keys do
   * @param quantumMs {@link Long#MAX_VALUE} if it has no quantum
   */
  public TableDensity table(String name, String definition, long quantumMs) {
    return tables.compute(
        name,
        (unused, known) -> {
          if (known != null && known.definition().equals(definition)) {
            return known;
          }
          if (known != null) {
            cache.asMap().keySet().removeIf(id -> id.table.equals(known));
          }
          long widthMs = Math.min(quantumMs, TimeRange.ALL.endMs());
          return new TableDensity(name, definition, widthMs, maxAge);
        });
  }

  /** A series, new and unknown if need be. The key's bytes must not be changed afterwards. */
  public Series series(TableDensity table, byte[] key) {
    SeriesId id = new SeriesId(table, key);
    Series known = cache.getIfPresent(id);
    return known != null ? known : add(id, Timeline.UNKNOWN);
  }

  private Series add(SeriesId id, Timeline timeline) {
    return cache.get(id, unused -> new Series(id, timeline, weigh, null));
  }

  /** One that was evicted while it was being counted comes back, unless it has been replaced. */
  private void weigh(Series series) {
    revisions.increment();
    cache.asMap().compute(series.id(), (id, present) -> present == null ? series : present);
  }

  /** The keys of a table's series that have been queried or written to. */
  public List<byte[]> keys(TableDensity table) {
    return cache.asMap().keySet().stream()
        .filter(id -> id.table.equals(table))
        .map(id -> id.key.clone())
        .toList();
  }

  /** A series' counts, oldest first; empty if it is not in the index. */
  public List<Span> spans(TableDensity table, byte[] key) {
    Series series = cache.policy().getIfPresentQuietly(new SeriesId(table, key));
    return series == null ? List.of() : series.timeline().spans();
  }

  public long seriesCount() {
    return cache.estimatedSize();
  }

  /** The heap that the series are reckoned to take. */
  public long heapBytes() {
    return cache.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }

  /** A number that grows whenever there is something new to save. */
  public long revision() {
    return revisions.sum();
  }

  public List<Saved.Table> savedTables() {
    return tables.values().stream().map(TableDensity::saved).toList();
  }

  /** The series that have counts, made one at a time as the stream is read. */
  public Stream<Saved.Counts> savedSeries() {
    return cache.asMap().values().stream()
        .filter(series -> series.timeline().size() > 1)
        .map(Series::saved);
  }

  public void restore(Saved.Table saved) {
    table(saved.name(), saved.definition(), saved.quantumMs()).restore(saved);
  }

  /** Restores a series of a restored table. No count outlives what one made now would. */
  public void restore(Saved.Counts saved, long nowMs) {
    TableDensity table = tables.get(saved.table());
    if (table == null) {
      throw new IllegalArgumentException("a series belongs to no table");
    }
    long latestMs = nowMs + table.maxAgeMs() + 999;
    List<Span> spans = saved.spans().stream().map(span -> span.expiringBy(latestMs)).toList();
    add(new SeriesId(table, saved.key()), new Timeline(spans)).onRowBytes(saved.rowBytes());
  }

  /** Forgets everything. Only for an index that is not in use yet. */
  public void clear() {
    cache.invalidateAll();
    tables.clear();
  }
}
