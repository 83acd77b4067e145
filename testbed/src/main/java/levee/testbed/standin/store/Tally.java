package levee.testbed.standin.store;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;

/** The rows that a scan matched, counted by subquery. */
public final class Tally {
  private static final int LIST_OVERHEAD_BYTES = 6;

  /** Riak has this many subqueries under way, and cancels none of them. */
  private static final int RUNNING_SUBQUERIES = 20;

  private static final class Chunk {
    long rows;
    long externalBytes;
  }

  private final Scan scan;
  private final int timeCell;
  private final Map<Long, Chunk> chunks = new LinkedHashMap<>();
  private long rows;
  private long valueBytes;

  Tally(Scan scan) {
    this.scan = scan;
    Quantum quantum = scan.schema().quantum();
    timeCell = quantum == null ? -1 : scan.schema().indexOf(quantum.column());
  }

  void add(List<Value> row) {
    long rowBytes = LIST_OVERHEAD_BYTES;
    for (Value cell : row) {
      valueBytes += Values.width(cell);
      rowBytes += Values.externalSize(cell, scan.version());
    }
    Chunk chunk = chunks.computeIfAbsent(subqueriesBefore(row), unused -> new Chunk());
    chunk.rows++;
    chunk.externalBytes += rowBytes;
    rows++;
  }

  private long subqueriesBefore(List<Value> row) {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    if (quantum == null || range == null) {
      return 0;
    }
    long firstMs = quantum.descending() ? range.toMs() : range.fromMs();
    long timeMs = ((Value.Int) row.get(timeCell)).value();
    return Math.abs(timeMs / quantum.widthMs() - firstMs / quantum.widthMs());
  }

  public long rows() {
    return rows;
  }

  public long fullestQuantumRows() {
    return chunks.values().stream().mapToLong(chunk -> chunk.rows).max().orElse(0);
  }

  public double meanRowBytes() {
    return (double) valueBytes / Math.max(1, rows);
  }

  /**
   * Riak's size guard. After each subquery but the first and the last, it assumes that those to
   * come will yield as much as those before. So where the rows lie decides, and one or two quanta
   * of any size pass.
   *
   * @param share of the matching rows that the result keeps
   * @return the rows read by the time it gave up, or nothing if it did not
   */
  public OptionalLong rowsReadWhenRefused(long maxBytes, double share) {
    long bytes = 0;
    for (Map.Entry<Long, Chunk> entry : chunks.entrySet()) {
      bytes += entry.getValue().externalBytes;
      long done = Math.max(2, entry.getKey() + 1);
      if (done < scan.quanta() && share * bytes * scan.quanta() / done > maxBytes) {
        return OptionalLong.of(rowsBefore(done + RUNNING_SUBQUERIES));
      }
    }
    return OptionalLong.empty();
  }

  private long rowsBefore(long subquery) {
    return chunks.entrySet().stream()
        .filter(entry -> entry.getKey() < subquery)
        .mapToLong(entry -> entry.getValue().rows)
        .sum();
  }
}
