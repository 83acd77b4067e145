package levee.protocol.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Results;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rows are written as text: cells between spaces, rows between commas, and NULL as a dash. A slice
 * of aggregates ends with COUNT(*), unless the client has asked for that.
 */
class SlicePlanTest {
  private static final String COLUMNS =
      "CREATE TABLE m (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, v DOUBLE, n SINT64, t VARCHAR,"
          + " b BOOLEAN, PRIMARY KEY ";
  private static final String KEY = "((s, QUANTUM(time, 1, 's')), s, time))";
  private static final long MEMORY_BYTES = 10_000;

  /** The orders are those that a real node gave. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v | v LIMIT 9                  | 2.0,-,-1.5,0.0  | -1.5,0.0,2.0,-
          v | v NULLS FIRST LIMIT 9      | 2.0,-,-1.5,0.0  | -,-1.5,0.0,2.0
          v | v DESC LIMIT 9             | 2.0,-,-1.5,0.0  | 2.0,0.0,-1.5,-
          v | v DESC NULLS FIRST LIMIT 9 | 2.0,-,-1.5,0.0  | 2.0,0.0,-1.5,-
          v | v DESC NULLS LAST LIMIT 9  | 2.0,-,-1.5,0.0  | -,2.0,0.0,-1.5
          t | t LIMIT 9                  | ab,b,-,a,é      | a,ab,b,é,-
          t | t DESC LIMIT 9             | ab,b,-,a,é      | é,b,a,ab,-
          b | b DESC LIMIT 9             | false,-,true    | true,false,-
          n | n LIMIT 2 OFFSET 1         | 5,3,9,1,7       | 3,5
          n | n LIMIT 0                  | 5,3             |
          n, t | n LIMIT 2               | 1 x,1 y,1 z     | 1 x,1 y
          n, t | n, t DESC LIMIT 2       | 2 z,1 x,1 y     | 1 y,1 x
          """)
  void sortsAsRiakDoes(String list, String order, String rows, String sorted) throws SqlException {
    assertThat(text(merge(plan(list, "ORDER BY " + order), rows)))
        .isEqualTo(sorted == null ? "" : sorted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          COUNT(*), MIN(v), MAX(v) |            | 2 1.5 4.0,0 - -,1 0.5 0.5  | 3 0.5 4.0
          SUM(n), AVG(n)           |            | - 0 2,- 0 0                | - -
          AVG(n)                   |            | 1 10 1,3 4 5               | 3.5
          SUM(n) / COUNT(n) + 1    |            | -4 1 1,-3 1 2              | -2
          MAX(v) - MIN(v)          |            | - - 0                      | -
          SUM(n)                   |            | 9223372036854775807 1,1 1  | 9223372036854775808
          SUM(n)                   |            | 9223372036854775808 2,-2 1 | 9223372036854775806
          STDDEV(n)                |            | 1 5 - 1,0 - - 0            | -
          COUNT(*)                 | GROUP BY t | x 1,- 2,y 1,x 4,- 1        | 5,3,1
          COUNT(*), b              | GROUP BY b | true 1,true 2              | 3 true
          """)
  void foldsPartialAggregates(String list, String tail, String slices, String whole)
      throws SqlException {
    assertThat(text(merge(plan(list, tail == null ? "" : tail), slices))).isEqualTo(whole);
  }

  @Test
  void mergesDeviationsOfLargeCloseValues() throws SqlException {
    // 1e12 plus {2}, {4, 4, 4} and {5, 5, 7, 9}.
    String slices =
        "1 1000000000002 - 1,3 3000000000012 0.0 3,4 4000000000026 " + Math.sqrt(2.75) + " 4";
    List<Value> row = merge(plan("STDDEV_POP(n), STDDEV(n)", ""), slices).get(0);
    assertThat(((Value.Real) row.get(0)).value()).isCloseTo(2, withinPercentage(1e-10));
    assertThat(((Value.Real) row.get(1)).value())
        .isCloseTo(Math.sqrt(32.0 / 7), withinPercentage(1e-10));
  }

  @Test
  void dividesByZeroOnlyIfTheWholeDoes() throws SqlException {
    assertThat(text(merge(plan("COUNT(*) / SUM(n)", ""), "4 0,4 2"))).isEqualTo("4");
    assertThatThrownBy(() -> merge(plan("COUNT(*) / SUM(n)", ""), "4 -2,4 2"))
        .hasMessage("Divide by zero");
  }

  @Test
  void neverAsksASliceToSortOrLimit() throws SqlException {
    Scan slice = plan("time", "ORDER BY time DESC LIMIT 1").slice().over(new TimeRange(3, 4));
    assertThat(slice.shape().buffered()).isFalse();
    assertThat(SqlWriter.select(slice, slice.range()).toStringUtf8()).endsWith("<= 4");
  }

  @Test
  void walksTimeInTheOrderThatCanStopSoonest() throws SqlException {
    String descending = KEY.replace("time))", "time DESC))");
    assertThat(plan("time", "").latestFirst()).isFalse();
    assertThat(plan("time", "ORDER BY time DESC LIMIT 1").latestFirst()).isTrue();
    assertThat(new SlicePlan(scan(descending, "time", "")).latestFirst()).isTrue();
    assertThat(new SlicePlan(scan(descending, "time", "ORDER BY time LIMIT 1")).latestFirst())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "LIMIT 2, true",
    "LIMIT 3, false",
    "ORDER BY time LIMIT 2, true",
    "ORDER BY time LIMIT 2 OFFSET 1, false",
    "ORDER BY n LIMIT 2, false",
    "LIMIT 1 OFFSET 1, true",
    "LIMIT 2 OFFSET 1, false",
    "ORDER BY time, false"
  })
  void isSatisfiedOnlyWhenNoLaterRowCanCount(String tail, boolean satisfied) throws SqlException {
    Merger merger =
        plan("time, n", tail)
            .merger(new ReplyWriter(RiakVersion.TS_1_5, Encoding.TTB), MEMORY_BYTES);
    feed(merger, Heading.of(List.of()), "1 5,2 6");
    assertThat(merger.satisfied()).isEqualTo(satisfied);
  }

  @ParameterizedTest
  @ValueSource(strings = {"n, COUNT(*)", "7, COUNT(*)"})
  void aValueThatIsNeitherAggregatedNorGroupedCannotBeMerged(String list) throws SqlException {
    Scan scan = scan(KEY, list, "");

    assertThat(SlicePlan.isMergeable(scan)).isFalse();
    assertThatIllegalArgumentException().isThrownBy(() -> new SlicePlan(scan));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          LIMIT 2 OFFSET 1                              | 3,9
          LIMIT 9 OFFSET 3                              | 1,7
          LIMIT 2 OFFSET 5                              | ''
          LIMIT 9223372036854775807 OFFSET 4            | 7
          ORDER BY n                                    | 1,3,5,7,9
          ORDER BY n DESC                               | 9,7,5,3,1
          ORDER BY n LIMIT 9223372036854775807 OFFSET 3 | 7,9
          """)
  void skipsWithoutOrderAndSortsWithoutLimit(String tail, String answer) throws SqlException {
    SlicePlan plan = plan("n", tail);

    assertThat(text(merge(plan, "5,3,9,1,7"))).isEqualTo(answer);
    assertThat(plan.slice().shape().buffered()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "'', false",
    "LIMIT 5, true",
    "LIMIT 5 OFFSET 9, true",
    "ORDER BY time DESC LIMIT 1, true",
    "'ORDER BY time, n LIMIT 1', true",
    "'ORDER BY n, time LIMIT 1', false",
    "ORDER BY time, false"
  })
  void mayStopEarlyOnlyWithALimitOnRowsInOrderOfTime(String tail, boolean early)
      throws SqlException {
    assertThat(SlicePlan.mayStopEarly(scan(KEY, "time, n", tail))).isEqualTo(early);
  }

  @ParameterizedTest
  @CsvSource({
    "LIMIT 0, 0",
    "LIMIT 5, 5",
    "ORDER BY n LIMIT 5 OFFSET 9, 14",
    "'', 9223372036854775807",
    "ORDER BY n, 9223372036854775807",
    "LIMIT 9223372036854775807 OFFSET 9, 9223372036854775807"
  })
  void theRowsWantedAreOffsetAndLimitTogether(String tail, long rows) throws SqlException {
    assertThat(SlicePlan.rowsWanted(scan(KEY, "n", tail).shape())).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n        | ''                 | 5,3,9         | 3
          n        | LIMIT 1 OFFSET 1   | 5,3,9,1       | 4
          n        | ORDER BY n LIMIT 1 | 5,3,9,1       | 4
          COUNT(*) | ''                 | 40,0,2        | 42
          COUNT(n) | ''                 | 1 40,0 2      | 42
          MAX(n)   | GROUP BY t         | x 7 30,y 1 10 | 40
          """)
  void countsTheRowsThatTheNodeMatchedAndNotThoseOfTheAnswer(
      String list, String tail, String slices, long matched) throws SqlException {
    SlicePlan plan = plan(list, tail);
    Merger merger = plan.merger(new ReplyWriter(RiakVersion.TS_1_5, Encoding.TTB), MEMORY_BYTES);

    feed(merger, Heading.of(plan.slice().shape().columns()), slices);

    assertThat(merger.rowsMatched()).isEqualTo(matched);
  }

  @Test
  void aSliceOfAggregatesAsksForItsRowCountOnce() throws SqlException {
    assertThat(plan("MAX(n)", "").slice().select().columns()).hasSize(2).endsWith(Expr.COUNT_ALL);
    assertThat(plan("COUNT(*), MAX(n)", "").slice().select().columns()).hasSize(2);
  }

  @Test
  void aTableWithNoQuantumIsOneSliceThatIsStillSorted() throws SqlException {
    Scan scan = scan("((s), s, time))", "n", "ORDER BY n LIMIT 2");
    SlicePlan plan = new SlicePlan(scan);

    assertThat(plan.slice().range()).isNull();
    assertThat(SlicePlan.mayStopEarly(scan("((s), s, time))", "n", "LIMIT 2"))).isFalse();
    assertThat(text(merge(plan, "5,3,9"))).isEqualTo("3,5");
  }

  @Test
  void onlyTheRowsThatAreKeptCountAgainstTheMergeMemory() throws SqlException {
    String falling =
        IntStream.range(0, 1000).mapToObj(i -> "" + (1000 - i)).collect(Collectors.joining(","));

    assertThat(text(merge(plan("n", "ORDER BY n LIMIT 2"), falling))).isEqualTo("1,2");
    assertThat(text(merge(plan("n", "LIMIT 2 OFFSET 998"), falling))).isEqualTo("2,1");
    assertThatThrownBy(() -> merge(plan("n", "ORDER BY n LIMIT 2 OFFSET 998"), falling))
        .hasMessage("the sorted rows of this query need more than slicing.merge_memory");
  }

  @Test
  void boundsTheMemoryOfGroupsAndSortedRows() {
    String wide = "x".repeat(4000);
    String rows = wide + "a," + wide + "b," + wide + "c";
    for (String tail : List.of("GROUP BY t", "ORDER BY t LIMIT 3", "ORDER BY t")) {
      String slice = tail.startsWith("GROUP") ? rows.replace(",", " 1,") + " 1" : rows;
      assertThatThrownBy(() -> merge(plan("t", tail), slice))
          .isInstanceOf(MergeException.class)
          .hasMessageContaining("merge_memory");
    }
  }

  private static SlicePlan plan(String list, String tail) throws SqlException {
    return new SlicePlan(scan(KEY, list, tail));
  }

  private static Scan scan(String key, String list, String tail) throws SqlException {
    TableSchema schema = ((Statement.CreateTable) parse(COLUMNS + key)).schema();
    String sql = "SELECT " + list + " FROM m WHERE s = 'a' AND time > 0 AND time < 9000 " + tail;
    return ScanReader.read((Statement.Select) parse(sql), schema, ZoneOffset.UTC, null);
  }

  private static Statement parse(String sql) throws SqlException {
    return SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(sql));
  }

  private static List<List<Value>> merge(SlicePlan plan, String rows) {
    ReplyWriter out = new ReplyWriter(RiakVersion.TS_1_5, Encoding.TTB);
    Merger merger = plan.merger(out, MEMORY_BYTES);
    feed(merger, Heading.of(plan.slice().shape().columns()), rows);
    merger.finish();
    return Results.read(out.finish().writeBytes(out.drain())).rows();
  }

  private static void feed(Merger merger, Heading heading, String rows) {
    for (String row : rows.split(",", -1)) {
      ByteBuf bytes = Unpooled.buffer();
      new TermWriter(bytes)
          .term(new Term.Tuple(Arrays.stream(row.split(" ")).map(SlicePlanTest::term).toList()));
      merger.onRow(heading, new TermReader(bytes, 0, bytes.writerIndex()));
    }
  }

  private static Term term(String cell) {
    if (cell.matches("-?\\d+")) {
      return new Term.BigInt(new BigInteger(cell));
    }
    return switch (cell) {
      case "-" -> Term.NIL;
      case "true", "false" -> new Term.Atom(cell);
      default -> cell.contains(".") ? new Term.Real(Double.parseDouble(cell)) : Term.binary(cell);
    };
  }

  private static String text(List<List<Value>> rows) {
    return rows.stream()
        .map(row -> row.stream().map(SlicePlanTest::text).collect(Collectors.joining(" ")))
        .collect(Collectors.joining(","));
  }

  private static String text(Value cell) {
    return cell instanceof Value.Bytes bytes
        ? bytes.value().toStringUtf8()
        : cell.equals(Value.NULL) ? "-" : cell.toString().replaceAll(".*=|]", "");
  }
}
