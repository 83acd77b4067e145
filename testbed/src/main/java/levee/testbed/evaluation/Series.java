package levee.testbed.evaluation;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.testbed.rivers.Station;

/** The truth about one station's rows: when each was taken, and how wide its columns are. */
final class Series {
  private final Station station;
  private final long[] timesMs;
  private final double[] columnBytes;

  private Series(Station station, long[] timesMs, double[] columnBytes) {
    this.station = station;
    this.timesMs = timesMs;
    this.columnBytes = columnBytes;
  }

  Station station() {
    return station;
  }

  long rows(TimeRange range) {
    return rowsBefore(range.toMs() + 1) - rowsBefore(range.fromMs());
  }

  /** The rows of the range that lie in its fullest quantum. */
  long fullestQuantum(TimeRange range, long quantumMs) {
    long first = Math.floorDiv(range.fromMs(), quantumMs);
    return LongStream.rangeClosed(first, Math.floorDiv(range.toMs(), quantumMs))
        .map(
            quantum ->
                rows(
                    new TimeRange(
                        Math.max(range.fromMs(), quantum * quantumMs),
                        Math.min(range.toMs(), (quantum + 1) * quantumMs - 1))))
        .max()
        .orElseThrow();
  }

  /** How many buckets of this width hold rows of the range. */
  long filledBuckets(TimeRange range, long widthMs) {
    return Arrays.stream(
            timesMs, (int) rowsBefore(range.fromMs()), (int) rowsBefore(range.toMs() + 1))
        .map(timeMs -> Math.floorDiv(timeMs, widthMs))
        .distinct()
        .count();
  }

  /** The mean value bytes of a run of columns. */
  double width(int fromColumn, int endColumn) {
    return Arrays.stream(columnBytes, fromColumn, endColumn).sum();
  }

  private long rowsBefore(long timeMs) {
    int found = Arrays.binarySearch(timesMs, timeMs);
    return found < 0 ? -found - 1L : found;
  }

  /** Takes a station's rows in any order. */
  static final class Builder {
    private final LongStream.Builder timesMs = LongStream.builder();
    private final long[] totalBytes;
    private long rows;

    Builder(int columns) {
      totalBytes = new long[columns];
    }

    void add(List<Value> row) {
      rows++;
      timesMs.add(((Value.Int) row.get(1)).value());
      for (int i = 0; i < totalBytes.length; i++) {
        totalBytes[i] += width(row.get(i));
      }
    }

    private static int width(Value cell) {
      if (cell instanceof Value.Bytes text) {
        return text.value().size();
      }
      if (cell instanceof Value.Bool) {
        return 1;
      }
      return cell instanceof Value.Null ? 0 : Long.BYTES;
    }

    Series build(Station station) {
      // A second reading at the same time overwrites the first.
      return new Series(
          station,
          timesMs.build().sorted().distinct().toArray(),
          Arrays.stream(totalBytes).mapToDouble(bytes -> (double) bytes / rows).toArray());
    }
  }
}
