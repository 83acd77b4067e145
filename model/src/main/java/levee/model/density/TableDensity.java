package levee.model.density;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** What holds for all series of one table. Safe for any thread. */
public final class TableDensity {
  private static final int MAX_GROUPINGS = 1024;

  private final Map<String, Double> groupsPerRow = new ConcurrentHashMap<>();
  private final AtomicInteger missedWrites = new AtomicInteger();
  private final String name;
  private final String definition;
  private final long quantumMs;
  private final long maxAgeMs;

  TableDensity(String name, String definition, long quantumMs, Duration maxAge) {
    this.name = name;
    this.definition = definition;
    this.quantumMs = quantumMs;
    this.maxAgeMs = maxAge.toMillis();
  }

  public String name() {
    return name;
  }

  String definition() {
    return definition;
  }

  long quantumMs() {
    return quantumMs;
  }

  long maxAgeMs() {
    return maxAgeMs;
  }

  /** Rows may have been written that Levee could not read, so no count so far is tracked. */
  public void onMissedWrite() {
    missedWrites.incrementAndGet();
  }

  int missedWrites() {
    return missedWrites.get();
  }

  /** The groups per row that grouping by these columns has been seen to give; NaN if never. */
  public double groupsPerRow(String columns) {
    return groupsPerRow.getOrDefault(columns, Double.NaN);
  }

  /** More groups are believed at once, and fewer slowly. */
  public void onGroups(String columns, long groups, long rows) {
    if (groupsPerRow.size() < MAX_GROUPINGS || groupsPerRow.containsKey(columns)) {
      groupsPerRow.merge(
          columns,
          Math.min(1, (double) groups / (double) rows),
          (known, seen) -> Math.max(seen, known + (seen - known) / 4));
    }
  }

  Saved.Table saved() {
    return new Saved.Table(name, definition, quantumMs, groupsPerRow);
  }

  void restore(Saved.Table saved) {
    groupsPerRow.putAll(saved.groupsPerRow());
  }
}
