package levee.testbed.slicing;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;

/** A table of random key, quantum and bursty rows, and random queries of each kind on it. */
final class RandomTable {
  private static final long START_MS = 1_489_449_600_000L;
  private static final int ROWS = 4000;

  private static final String[] AGGREGATES = {
    "COUNT(*)",
    "COUNT(t)",
    "SUM(n)",
    "SUM(v)",
    "MIN(v)",
    "MAX(v)",
    "MIN(time)",
    "MAX(n)",
    "AVG(v)",
    "MEAN(n)",
    "AVG(time)",
    "STDDEV(v)",
    "STDDEV_POP(n)",
    "SUM(n * 2)",
    "MAX(v) - MIN(v)",
    "SUM(n) / 7",
    "COUNT(*) + COUNT(v)"
  };

  private final Random random;
  private final String name;
  private final String series;
  private final long quantumMs;
  private final boolean tied;
  private final String createTable;
  private final List<Long> times = new ArrayList<>();
  private long rowInRangeMs;

  RandomTable(String name, Random random) {
    this.random = random;
    this.name = name;
    this.series = pick("weir", "o'brien", "é \"x");
    int seconds = pick(1, 7, 60, 3600);
    this.quantumMs = seconds * 1000L;
    this.tied = random.nextBoolean();
    this.createTable =
        ("CREATE TABLE %s (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, k SINT64 NOT NULL, v DOUBLE,"
                + " n SINT64, t VARCHAR, b BOOLEAN, \"raw data\" BLOB,"
                + " PRIMARY KEY ((s, QUANTUM(time, %s, 's')), s, time%s%s))")
            .formatted(name, seconds, pick("", " DESC"), tied ? ", k" : "");
  }

  String createTable() {
    return createTable;
  }

  void load(RiakConnection node) throws IOException {
    node.query(Encoding.TTB, createTable).requireSuccess();
    List<List<Value>> rows = new ArrayList<>();
    long timeMs = START_MS;
    long stepMs = 1;
    for (int k = 0; k < ROWS; k++) {
      if (random.nextInt(120) == 0) {
        stepMs = pick(1L, 2L, quantumMs / 100, quantumMs / 8);
        // A gap, ending on a quantum's first or last millisecond.
        timeMs += (2 + random.nextInt(6)) * quantumMs - timeMs % quantumMs - random.nextInt(2);
      } else if (!tied || random.nextBoolean()) {
        timeMs += stepMs;
      }
      times.add(timeMs);
      rows.add(row(series, timeMs, k));
      if (k % 10 == 0) {
        rows.add(row("other", timeMs, k));
      }
    }
    node.put(name, rows).requireSuccess();
  }

  private List<Value> row(String key, long timeMs, int k) {
    return List.of(
        Value.text(key),
        new Value.Int(timeMs),
        new Value.Int(k),
        orNull(new Value.Real(3 + random.nextGaussian() * 2)),
        orNull(new Value.Int(random.nextInt(50) - 10)),
        orNull(Value.text(pick("", "a", "ab", "b", "é"))),
        orNull(new Value.Bool(random.nextBoolean())),
        orNull(new Value.Bytes(ByteString.fromHex(pick("", "00", "ff00")))));
  }

  private Value orNull(Value value) {
    return random.nextInt(5) == 0 ? Value.NULL : value;
  }

  String rows() {
    return select(pick("*", "time, v", "t, time, t", "k, n * 2, 'it''s', \"raw data\""));
  }

  String aggregates() {
    return select(aggregateList());
  }

  String groups() {
    String keys = pick("t", "b, t", "n", "time");
    return select(pick("", keys + ", ") + aggregateList()) + " GROUP BY " + keys;
  }

  /** For 3.0. Most buckets span slices, and some span quanta. */
  String timeGroups() {
    String bucket = "time(time, %s)".formatted(pick(1L, quantumMs / 3, quantumMs, 7 * quantumMs));
    return select(pick("", bucket + ", ") + aggregateList())
        + " GROUP BY "
        + pick(bucket, bucket + ", t", "b, " + bucket, bucket + ", time(k, 1000)");
  }

  /** For 3.0. */
  String rowsWithBuckets() {
    return select("time(time, %s), *".formatted(pick("1ms", "1m", "2 * 1h")));
  }

  /** For 3.0, in which one of no values crashes the node. So the filter passes some. */
  String orderStatistics() {
    String column = pick("v", "n", "time");
    return IntStream.range(0, pick(1, 4))
            .mapToObj(
                i ->
                    pick(
                        "MEDIAN(" + column + ")",
                        "MODE(" + column + ")",
                        "PERCENTILE_DISC(%s, %s)".formatted(column, fraction()),
                        "PERCENTILE_CONT(%s, %s)".formatted(column, fraction())))
            .collect(Collectors.joining(", ", "SELECT ", ""))
        + source(ROWS)
        + pick("", " AND t IN ('a', 'b')", " AND b IS NULL");
  }

  private double fraction() {
    return pick(0.0, 1.0, 0.5, random.nextInt(1000) / 1000.0);
  }

  /** Ends with a unique key, since Riak leaves ties to chance. The range is short: Riak is slow. */
  String sorted() {
    String order =
        pick("v", "t", "b", "time", "\"raw data\"")
            + pick("", " DESC")
            + pick("", " NULLS FIRST", " NULLS LAST");
    return select("*", 400)
        + " ORDER BY %s, k%s LIMIT %s%s"
            .formatted(order, pick("", " DESC"), pick(1, 10, 300), pick("", " OFFSET 7"));
  }

  private String aggregateList() {
    return String.join(", ", pick(AGGREGATES), pick(AGGREGATES), pick(AGGREGATES));
  }

  private String select(String list) {
    return select(list, ROWS);
  }

  private String select(String list, int mostRows) {
    return "SELECT " + list + source(mostRows) + filter();
  }

  private String source(int mostRows) {
    int first = random.nextInt(ROWS - mostRows * 2 / 3);
    int last = Math.min(ROWS - 1, first + mostRows / 3 + random.nextInt(mostRows * 2 / 3));
    rowInRangeMs = times.get(first + 9);
    return " FROM %s WHERE s = '%s' AND time %s %s AND time %s %s"
        .formatted(
            name,
            series.replace("'", "''"),
            pick(">", ">="),
            bound(times.get(first), -1),
            pick("<", "<="),
            bound(times.get(last), 1));
  }

  private String filter() {
    return pick(
        "",
        "",
        " AND v > 2.5",
        " AND (t = 'a' OR n < 5)",
        " AND b IS NULL",
        " AND n > 99",
        " AND time != " + rowInRangeMs);
  }

  /** On a row, beside it, on a quantum's edge, or as a date that stands for a whole minute. */
  private String bound(long timeMs, int outwards) {
    return switch (random.nextInt(5)) {
      case 0 -> Long.toString(timeMs + outwards);
      case 1 -> Long.toString(timeMs - timeMs % quantumMs + Math.max(0, outwards) * quantumMs);
      case 2 -> "'" + Instant.ofEpochMilli(timeMs) + "'";
      case 3 ->
          "'" + Instant.ofEpochMilli(timeMs + outwards * 60_000L).toString().substring(0, 16) + "'";
      default -> Long.toString(timeMs);
    };
  }

  @SafeVarargs
  private <T> T pick(T... options) {
    return options[random.nextInt(options.length)];
  }
}
