package levee.testbed.standin.store;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/** A table's rows. Each series is a list sorted by the local key, the earliest time first. */
public final class Table {
  private final TableSchema schema;
  private final int[] keyCells;
  private final int seriesCells;
  private final boolean newestFirst;
  private final Comparator<List<Value>> keyOrder;
  private final Map<List<Value>, List<byte[]>> series = new LinkedHashMap<>();

  Table(TableSchema schema) {
    this.schema = schema;
    keyCells =
        schema.localKey().stream().mapToInt(k -> schema.indexOf(k.column().name())).toArray();
    seriesCells = schema.seriesColumns().size();
    Quantum quantum = schema.quantum();
    newestFirst = quantum != null && quantum.descending();
    // Readings arrive oldest first, so a DESC table is stored backwards and appends stay cheap.
    Comparator<List<Value>> order = Comparator.comparingInt(List::size);
    for (int i = seriesCells; i < keyCells.length; i++) {
      int cell = i;
      Comparator<List<Value>> next = (a, b) -> Values.compare(a.get(cell), b.get(cell));
      boolean reversed = schema.localKey().get(i).descending() != newestFirst;
      order = order.thenComparing(reversed ? next.reversed() : next);
    }
    keyOrder = order;
  }

  public TableSchema schema() {
    return schema;
  }

  /** Writes all the rows, or none if one is invalid. */
  public synchronized void put(List<List<Value>> rows) {
    String invalid =
        IntStream.range(0, rows.size())
            .filter(i -> !valid(rows.get(i)))
            .mapToObj(i -> Integer.toString(i + 1))
            .collect(joining(", "));
    if (!invalid.isEmpty()) {
      throw new Rejection(RiakError.INVALID_ROWS, "Invalid data found at row index(es) " + invalid);
    }
    for (List<Value> row : rows) {
      List<Value> key = keyOf(row);
      List<byte[]> stored =
          series.computeIfAbsent(key.subList(0, seriesCells), unused -> new ArrayList<>());
      int place = firstWhere(stored, other -> keyOrder.compare(other, key) >= 0);
      if (holds(stored, place, key)) {
        stored.set(place, PackedRows.pack(row));
      } else {
        stored.add(place, PackedRows.pack(row));
      }
    }
  }

  public synchronized Optional<List<Value>> get(List<Value> key) {
    int place = find(key);
    return place < 0 ? Optional.empty() : Optional.of(PackedRows.unpack(seriesOf(key).get(place)));
  }

  /** Returns whether there was such a row. */
  public synchronized boolean delete(List<Value> key) {
    int place = find(key);
    if (place >= 0) {
      seriesOf(key).remove(place);
    }
    return place >= 0;
  }

  public synchronized Stream<List<Value>> keys() {
    List<byte[]> all = series.values().stream().flatMap(List::stream).toList();
    return all.stream().map(this::keyOfPacked);
  }

  /** A series' packed rows as they are now, in the local key's order. */
  synchronized List<byte[]> scan(List<Value> name, @Nullable TimeRange range) {
    List<byte[]> stored = seriesOf(name);
    if (range != null) {
      stored =
          stored.subList(
              firstWhere(stored, key -> timeMs(key) >= range.fromMs()),
              firstWhere(stored, key -> timeMs(key) > range.toMs()));
    }
    var snapshot = new ArrayList<>(stored);
    if (newestFirst) {
      Collections.reverse(snapshot);
    }
    return snapshot;
  }

  private boolean valid(List<Value> row) {
    return row.size() == schema.columns().size()
        && IntStream.range(0, row.size()).allMatch(i -> valid(schema.columns().get(i), row.get(i)));
  }

  private boolean valid(Column column, Value value) {
    if (value instanceof Value.Int time && column.type() == ColumnType.TIMESTAMP) {
      return time.value() > 0;
    }
    return value instanceof Value.Null
        ? schema.nullable().contains(column.name())
        : column.type().holds(value) && !(value instanceof Value.BigInt);
  }

  private int find(List<Value> key) {
    if (key.size() != keyCells.length) {
      throw new Rejection(
          RiakError.BAD_KEY_LENGTH,
          "Key element count mismatch (key has %s elements but %s supplied)"
              .formatted(keyCells.length, key.size()));
    }
    List<byte[]> stored = seriesOf(key);
    int place = firstWhere(stored, other -> keyOrder.compare(other, key) >= 0);
    return holds(stored, place, key) ? place : -1;
  }

  private boolean holds(List<byte[]> stored, int place, List<Value> key) {
    return place < stored.size() && keyOfPacked(stored.get(place)).equals(key);
  }

  /** Bisects for the first row whose key passes a test that all later keys pass too. */
  private int firstWhere(List<byte[]> stored, Predicate<List<Value>> test) {
    int low = 0;
    int high = stored.size();
    // The last row is tried first, which is all that an append needs.
    for (int probe = high - 1; low < high; probe = (low + high) >>> 1) {
      if (test.test(keyOfPacked(stored.get(probe)))) {
        high = probe;
      } else {
        low = probe + 1;
      }
    }
    return low;
  }

  private List<byte[]> seriesOf(List<Value> key) {
    return series.getOrDefault(key.subList(0, seriesCells), List.of());
  }

  private List<Value> keyOf(List<Value> row) {
    var key = new ArrayList<Value>(keyCells.length);
    for (int cell : keyCells) {
      key.add(row.get(cell));
    }
    return key;
  }

  private List<Value> keyOfPacked(byte[] row) {
    var key = new ArrayList<Value>(keyCells.length);
    for (int cell : keyCells) {
      key.add(PackedRows.cell(row, cell));
    }
    return key;
  }

  private long timeMs(List<Value> key) {
    return ((Value.Int) key.get(seriesCells)).value();
  }
}
