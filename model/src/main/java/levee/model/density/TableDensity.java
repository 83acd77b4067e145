package levee.model.density;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import levee.protocol.schema.TimeRange;

/** What holds for all series of one table. Safe for any thread. */
public final class TableDensity {
  /** A burst of fewer rows is harmless however dense, and says nothing of the table's rate. */
  private static final long SUSTAINED_ROWS = 4096;

  private static final long TELLING_SAMPLE_ROWS = 100;

  /** The next burst may be this much denser than any so far. */
  private static final double HEADWAY = 1.25;

  private static final int MAX_GROUPINGS = 1024;

  private final Map<String, Double> groupsPerRow = new ConcurrentHashMap<>();
  private final String name;
  private final String definition;
  private final long quantumMs;
  private final double configuredRowsPerMs;
  private final long maxAgeMs;
  private volatile double peakRowsPerMs;
  private volatile double rowBytes = Double.NaN;
  private volatile boolean evidence;

  TableDensity(String name, String definition, long quantumMs, DensityLimits limits) {
    this.name = name;
    this.definition = definition;
    this.quantumMs = quantumMs;
    configuredRowsPerMs = limits.rowsPerMs(name, quantumMs);
    // A partition with no quantum has its recent edge in every count.
    long longestMs = quantumMs == TimeRange.ALL.endMs() ? CountContext.EDGE_MS : Long.MAX_VALUE;
    maxAgeMs = Math.min(longestMs, limits.maxAge().toMillis());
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

  /** The highest plausible density before any evidence. */
  public double configuredRowsPerMs() {
    return configuredRowsPerMs;
  }

  public CountContext outlook(long nowMs) {
    double plausible = Math.max(configuredRowsPerMs, HEADWAY * peakRowsPerMs);
    return new CountContext(nowMs, quantumMs, plausible, maxAgeMs);
  }

  /** Whether any row of it has been seen, so that its plausible density has met some test. */
  public boolean hasEvidence() {
    return evidence;
  }

  /** The mean width of a row; NaN if none was seen. */
  public double rowBytes() {
    return rowBytes;
  }

  void onRows(long rows, long widthMs) {
    raise(rows, widthMs, SUSTAINED_ROWS);
  }

  /** Takes the rows found in teeth of this total width. */
  void onSample(long rows, long widthMs) {
    raise(rows, widthMs, TELLING_SAMPLE_ROWS);
  }

  private void raise(long rows, long widthMs, long tellingRows) {
    if (rows > 0 && !evidence) {
      evidence = true;
    }
    double density = (double) rows / (double) Math.max(1, widthMs);
    if (rows >= tellingRows && density > peakRowsPerMs) {
      synchronized (this) {
        peakRowsPerMs = Math.max(peakRowsPerMs, density);
      }
    }
  }

  /** A lost race loses one sample of many. */
  public void onRowBytes(double bytes) {
    rowBytes = Series.blend(rowBytes, bytes);
  }

  /** The groups per row that grouping by these columns has been seen to give; NaN if never. */
  public double groupsPerRow(String columns) {
    return groupsPerRow.getOrDefault(columns, Double.NaN);
  }

  public void onGroups(String columns, long groups, long rows) {
    if (groupsPerRow.size() < MAX_GROUPINGS || groupsPerRow.containsKey(columns)) {
      groupsPerRow.merge(
          columns,
          Math.min(1, (double) groups / (double) rows),
          (known, seen) -> Math.max(seen, Series.blend(known, seen)));
    }
  }

  Saved.Table saved() {
    return new Saved.Table(
        name, definition, quantumMs, peakRowsPerMs, rowBytes, evidence, groupsPerRow);
  }

  void restore(Saved.Table saved) {
    peakRowsPerMs = saved.peakRowsPerMs();
    rowBytes = saved.rowBytes();
    evidence = saved.evidence();
    groupsPerRow.putAll(saved.groupsPerRow());
  }
}
