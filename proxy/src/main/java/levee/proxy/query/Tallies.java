package levee.proxy.query;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A tally for each key, in bounded memory. When it is full, the highest by each measure stay, so a
 * flood of rare keys pushes out neither a frequent one nor a dear one. Thread-safe.
 */
final class Tallies<K> {
  static final int MAX_KEYS = 2000;
  private static final int KEPT_PER_MEASURE = 200;

  /** The value is read once, since it may change during a sort. */
  private record Ranked<K>(K key, Tally tally, double value, double bytes) {}

  private final Map<K, Tally> tallies = new ConcurrentHashMap<>();
  private final AtomicBoolean trimming = new AtomicBoolean();

  Tally of(K key) {
    Tally known = tallies.get(key);
    if (known != null) {
      return known;
    }
    if (tallies.size() >= MAX_KEYS) {
      if (!trimming.compareAndSet(false, true)) {
        // Another thread is making room. A new key loses one call, and no event loop waits.
        return new Tally();
      }
      try {
        trim();
      } finally {
        trimming.set(false);
      }
    }
    return tallies.computeIfAbsent(key, unused -> new Tally());
  }

  private void trim() {
    Set<K> kept = new HashSet<>();
    for (Tally.Measure measure : Tally.Measure.values()) {
      ranked(measure).limit(KEPT_PER_MEASURE).forEach(each -> kept.add(each.key()));
    }
    tallies.keySet().retainAll(kept);
  }

  <T> List<T> ranked(Tally.Measure measure, BiFunction<K, Tally, T> entry) {
    return ranked(measure).map(each -> entry.apply(each.key(), each.tally())).toList();
  }

  private Stream<Ranked<K>> ranked(Tally.Measure measure) {
    return tallies.entrySet().stream()
        .map(
            each ->
                new Ranked<>(
                    each.getKey(),
                    each.getValue(),
                    each.getValue().get(measure),
                    each.getValue().get(Tally.Measure.BYTES)))
        .sorted(
            Comparator.<Ranked<K>>comparingDouble(Ranked::value)
                .thenComparingDouble(Ranked::bytes)
                .reversed());
  }
}
