package levee.testbed.statements;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import levee.protocol.merge.SlicePlan;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Reply;
import levee.testbed.statements.Outcome.Finding;

/**
 * Tests one scan against the node in three ways: EXPLAIN must show its series and range, the answer
 * must have its columns and the planted rows, and the writer's statements must give the same rows.
 */
record ScanProof(Oracle oracle, PlantedTable table, Scan scan) {
  private static final ByteString EXPLAIN = ByteString.copyFromUtf8("EXPLAIN ");
  private static final int START_KEY = 2;
  private static final int END_KEY = 4;

  Finding judge(ByteString sql, Reply answer) throws IOException {
    List<String> differences = new ArrayList<>();
    Reply plan = oracle.ask(Encoding.TTB, EXPLAIN.concat(sql));
    if (plan.error() == null) {
      comparePlan(plan.result().rows(), differences);
    }
    Result result = answer.result();
    Shape shape = scan.shape();
    List<Column> declared =
        shape.kind() == Shape.Kind.ORDER_STATISTICS
            ? shape.columns().subList(0, 1)
            : shape.columns();
    if (!result.rows().isEmpty() && !result.columns().equals(declared)) {
      differences.add("columns " + result.columns() + ", not " + declared);
    }
    if (shape.kind() == Shape.Kind.ROWS && !shape.buffered() && !scan.filtered()) {
      long planted = table.count(scan.series(), scan.range());
      if (planted != result.rows().size()) {
        differences.add(result.rows().size() + " rows, but " + planted + " are planted there");
      }
    }
    List<List<Value>> rewritten = new Rewriting(oracle, scan).rows();
    if (!matches(withoutClock(result.rows()), withoutClock(rewritten))) {
      if (differences.isEmpty()
          && mayLoseRows(scan)
          && agreeInsideQuanta(result.rows(), rewritten)) {
        return Outcome.LOST_BY_RIAK.because(
            result.rows().size() + " rows, and " + rewritten.size() + " from slices");
      }
      differences.add(result.rows() + ", but " + rewritten + " from Levee's own statements");
    }
    Outcome outcome = differences.isEmpty() ? Outcome.SAME_ANSWER : Outcome.MISREAD;
    return outcome.because(String.join("; ", differences));
  }

  /**
   * Riak TS 3.0 appends a filter on a further column of the local key to the keys of every
   * subquery, and so may cut the rows of a quantum's first millisecond in two.
   */
  static boolean mayLoseRows(Scan scan) {
    return scan.version() != RiakVersion.TS_1_5
        && scan.quanta() > 1
        && scan.schema().localKey().stream()
            .skip(scan.series().size() + 1L)
            .anyMatch(key -> scan.filterKey().contains('"' + key.column().name() + '"'));
  }

  /** Only whole rows can show where they lie. Of any other result, it is taken on trust. */
  private boolean agreeInsideQuanta(List<List<Value>> answer, List<List<Value>> rewritten) {
    Quantum quantum = Objects.requireNonNull(scan.schema().quantum());
    long fromMs = Objects.requireNonNull(scan.range()).fromMs();
    int time = scan.schema().indexOf(quantum.column());
    Predicate<List<Value>> inside =
        row ->
            row.get(time) instanceof Value.Int ms
                && (ms.value() == fromMs || ms.value() != quantum.startMs(ms.value()));
    return scan.shape().buffered()
        || !scan.select().columns().equals(List.of(Expr.ALL))
        || answer.stream()
            .filter(inside)
            .toList()
            .equals(rewritten.stream().filter(inside).toList());
  }

  /** Two runs of a statement differ in what {@code now()} gives. */
  private List<List<Value>> withoutClock(List<List<Value>> rows) {
    List<Column> columns = scan.shape().columns();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(
                        i -> columns.get(i).name().contains("NOW()") ? Value.NULL : row.get(i))
                    .toList())
        .toList();
  }

  private void comparePlan(List<List<Value>> plan, List<String> differences) {
    if (plan.size() != scan.quanta()) {
      differences.add(plan.size() + " subqueries, not " + scan.quanta());
    }
    List<String> keys = new ArrayList<>();
    for (List<Value> subquery : plan) {
      keys.add(((Value.Bytes) subquery.get(START_KEY)).value().toString(ISO_8859_1));
      keys.add(((Value.Bytes) subquery.get(END_KEY)).value().toString(ISO_8859_1));
    }
    for (int i = 0; i < scan.series().size(); i++) {
      if (!shows(keys.get(0), scan.schema().seriesColumns().get(i), scan.series().get(i))) {
        differences.add("the key " + keys.get(0) + ", not " + scan.series());
      }
    }
    BigInteger toMs = scan.exactToMs();
    Quantum quantum = scan.schema().quantum();
    if (toMs != null && quantum != null) {
      List<BigInteger> ends =
          keys.stream()
              .map(key -> new BigInteger(shown(key, quantum.column()).split(",", 2)[0]))
              .sorted()
              .toList();
      // EXPLAIN does not say whether the end is included. The planted rows settle that.
      BigInteger end = ends.get(ends.size() - 1);
      if (!ends.get(0).equals(scan.exactFromMs())
          || !(end.equals(toMs) || end.equals(toMs.add(BigInteger.ONE)))) {
        differences.add("from " + ends.get(0) + " to " + end + ", not " + scan.range());
      }
    }
  }

  /** The rest of a printed key from a column's value on, with a comma after each value. */
  private static String shown(String key, String column) {
    String[] halves = (", " + key + ",").split(Pattern.quote(", " + column + " = "), 2);
    return halves[halves.length - 1];
  }

  private static boolean shows(String key, Column column, Value value) {
    String shown = shown(key, column.name());
    if (value instanceof Value.Bytes bytes) {
      return shown.startsWith(
          column.type() == ColumnType.BLOB
              ? "0x" + HexFormat.of().formatHex(bytes.value().toByteArray()) + ","
              : "'" + bytes.value().toString(ISO_8859_1) + "',");
    }
    String word = shown.substring(0, shown.indexOf(','));
    if (value instanceof Value.Real real) {
      return Double.parseDouble(word) == real.value();
    }
    return value.equals(
        column.type() == ColumnType.BOOLEAN
            ? new Value.Bool(Boolean.parseBoolean(word))
            : Value.integer(new BigInteger(word)));
  }

  private boolean matches(List<List<Value>> answer, List<List<Value>> rewritten) {
    Shape shape = scan.shape();
    if (shape.buffered()) {
      long left = Math.min(shape.limit().orElse(Long.MAX_VALUE), rewritten.size() - shape.offset());
      return answer.size() == Math.max(0, left) && rewritten.containsAll(answer);
    }
    if (shape.kind() == Shape.Kind.ROWS || shape.kind() == Shape.Kind.ORDER_STATISTICS) {
      return answer.equals(rewritten);
    }
    if (answer.size() != rewritten.size() || scan.quanta() == 1) {
      return answer.size() == rewritten.size() && answer.containsAll(rewritten);
    }
    // Sums of doubles and bare columns depend on the order in which the quanta happen to answer.
    return !SlicePlan.isMergeable(scan.withFilters(List.of()))
        || answer.stream().allMatch(row -> rewritten.stream().anyMatch(other -> agree(row, other)));
  }

  private static boolean agree(List<Value> row, List<Value> other) {
    return IntStream.range(0, row.size()).allMatch(i -> agree(row.get(i), other.get(i)));
  }

  private static boolean agree(Value cell, Value other) {
    if (cell instanceof Value.Real a && other instanceof Value.Real b) {
      return Math.abs(a.value() - b.value()) <= 1e-6 * Math.max(1, Math.abs(a.value()));
    }
    return cell.equals(other);
  }
}
