package levee.protocol.merge;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slices lie between semicolons, rows between commas and cells between spaces. NULL is a dash. */
class Riak3SlicePlanTest {
  private static final String TABLE =
      "CREATE TABLE m (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, v DOUBLE, n SINT64,"
          + " seen TIMESTAMP, raw BLOB, PRIMARY KEY ((s, QUANTUM(time, 1, 's')), s, time%s))";
  private static final long MEMORY_BYTES = 10_000;
  private static final long NOW_MS = 7_654_321;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MEDIAN(n)                  | 4,1;-,3,2         | 2
          MEDIAN(v)                  | 0.5,-1.5;-2.5,-   | -1.5
          PERCENTILE_DISC(n, 0.99)   | 4,1;3,2           | 3
          PERCENTILE_DISC(n, 1.0)    | 4,1;3,2           | 4
          PERCENTILE_CONT(n, 0.25)   | 4,1;3,2           | 1.75
          PERCENTILE_CONT(n, 0.5)    | 5;1,3             | 3
          MODE(n)                    | 3,2,1;2,3,4       | 2
          MODE(n)                    | 9,9,1;9,2,2       | 2
          MODE(n)                    | 9,9;9             | 9
          MODE(v)                    | -1.0,-0.0;0.0,1.0 | -0.0
          MODE(n), MEDIAN(n)         | 1,1;2,3,4         | 1 2
          MEDIAN(n)                  | ;                 | -
          MODE(v), MEDIAN(v)         | -;-               | - -
          """)
  void computesOrderStatisticsAsRiakDoes(String list, String slices, String whole)
      throws SqlException {
    assertThat(text(merge(plan(list, ""), slices, Encoding.TTB, MEMORY_BYTES))).isEqualTo(whole);
  }

  @Test
  void describesOnlyTheFirstPercentileInTtbAndEachInProtobuf() throws SqlException {
    SlicePlan plan = plan("MEDIAN(n), PERCENTILE_CONT(n, 0.0)", "");
    Column first = new Column("n", ColumnType.SINT64);

    assertThat(merge(plan, "5,6,7", Encoding.TTB, MEMORY_BYTES).columns()).containsExactly(first);
    assertThat(merge(plan, "5,6,7", Encoding.PROTOBUF, MEMORY_BYTES))
        .isEqualTo(
            new Result(
                List.of(first, new Column("n", ColumnType.DOUBLE)),
                List.of(List.of(new Value.Int(6), new Value.Real(5)))));
  }

  @Test
  void holdsAValueInEightBytesAndANullInNone() throws SqlException {
    String values = "-,1,".repeat(1249) + "1";
    assertThat(text(merge(plan("MEDIAN(n)", ""), values, Encoding.TTB, MEMORY_BYTES)))
        .isEqualTo("1");
    assertThatThrownBy(
            () -> merge(plan("MEDIAN(n)", ""), values + ",1", Encoding.TTB, MEMORY_BYTES))
        .hasMessage("the sorted values of this query need more than slicing.merge_memory");
  }

  @Test
  void sortsAcrossBlocks() {
    long[] values = new Random(1).longs(3 * 8192 + 5).toArray();
    var sorter = new SortedLongs();
    Arrays.stream(values).forEach(sorter::add);
    List<Long> sorted = new ArrayList<>();

    sorter.forEachAscending(sorted::add);

    assertThat(sorted).isEqualTo(Arrays.stream(values).sorted().boxed().toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          time(time, 10), COUNT(*) | GROUP BY time(time, 10)    | 10 2,0 1;;10 3;10 1,20 4 | 0 1,10 6,20 4
          n, COUNT(*)              | GROUP BY n, time(time, 10) | 1 0 1,2 0 1;1 0 5,1 10 1 | 1 6,2 1,1 1
          COUNT(*)                 | GROUP BY time(n, 10)       | -3 1,3 1,12 1;19 4,- 8   | 2,5,8
          time(seen, 10), COUNT(*) | GROUP BY time(seen, 10)    | 11 1,- 2;19 4            | 10 5,- 2
          time(seen, 10), v        | ''                         | 19 0.5;- 1.5             | 10 0.5,- 1.5
          now(), COUNT(*)          | ''                         | - 0;7654321 2;- 0        | 7654321 2
          """)
  void mergesBuckets(String list, String tail, String slices, String whole) throws SqlException {
    assertThat(text(merge(plan(list, tail), slices, Encoding.TTB, MEMORY_BYTES))).isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({"'', 1", "' DESC', -1"})
  void holdsOnlyTheBucketThatMayGoOnInTheNextSlice(String order, int step) throws SqlException {
    var plan = new SlicePlan(scan(TS_3_0, order, "COUNT(*)", "GROUP BY time(time, 1)"), NOW_MS);
    String slices =
        IntStream.range(0, 1000)
            .mapToObj(i -> "%d 1,%d 1".formatted(2000 + step * i, 2000 + step * (i + 1)))
            .collect(Collectors.joining(";"));

    assertThat(text(merge(plan, slices, Encoding.TTB, 1000)))
        .isEqualTo("1," + "2,".repeat(999) + "1");
  }

  @Test
  void asksEverySliceForTheSameNowAndNamesItAsRiakDoes() throws SqlException {
    SlicePlan plan = plan("now(), time(now(), 2 * 1s)", "");

    assertThat(SqlWriter.select(plan.slice(), plan.slice().range()).toStringUtf8())
        .startsWith("SELECT 7654321, 7654000 FROM");
    assertThat(merge(plan, "7654321 7654000", Encoding.TTB, MEMORY_BYTES).columns())
        .startsWith(new Column("NOW()", ColumnType.TIMESTAMP));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          time(time, 1d), COUNT(*)       | GROUP BY time(time, 1h) | true  | false
          time(time, 1d), COUNT(*)       | GROUP BY time           | true  | false
          time(time, 1h), COUNT(*)       | GROUP BY time(time, 1d) | false | false
          time(time, 1h), COUNT(*)       | ''                      | false | false
          time(time(time, 1s), 1h), AVG(v) | GROUP BY n            | false | false
          MAX(time(time, 2 * 1h))        | ''                      | true  | false
          n                              | LIMIT 5 OFFSET 0        | true  | false
          n                              | LIMIT 0 OFFSET 1        | true  | true
          MODE(time)                     | ''                      | true  | true
          time(seen, 1h)                 | ''                      | true  | true
          COUNT(*)                       | GROUP BY time(seen, 1h) | true  | true
          MAX(time(seen, 1h))            | ''                      | false | true
          time(time, n)                  | ''                      | false | true
          """)
  void knowsWhatSlicesCanAnswerAndWhatMayCrashANode(
      String list, String tail, boolean mergeable, boolean crashing) throws SqlException {
    Scan scan = scan(TS_3_0, "", list, tail);

    assertThat(SlicePlan.isMergeable(scan)).isEqualTo(mergeable);
    assertThat(NodeCrashes.ofStatement(scan).isPresent()).isEqualTo(crashing);
    if (mergeable) {
      assertThat(NodeCrashes.ofStatement(new SlicePlan(scan).slice())).isEmpty();
    }
  }

  /** A slice's cells are those that the statement reads, in the table's order. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n                      | n > 1                        | 1,2,-;3           | 2,3
          n                      | n < 2                        | 1,2,-;3           | 1,-
          n                      | n != 2                       | 1,2,-;3           | 1,-,3
          n                      | n IS NULL                    | 1,-;3             | -
          n                      | n < 99999999999999999999     | 1,-;3             | ''
          n, v                   | v >= 0.0 AND n IN (1, 3)     | -0.0 1,1.5 2;-1.5 3 | 1 -0.0
          n                      | raw = 0x610062               | 1 x61,2 x610062   | 1
          n                      | n > 1 LIMIT 2 OFFSET 1       | 1,2;0;3,4,5       | 3,4
          n                      | n > 1 ORDER BY n DESC        | 2,1,4;3           | 4,3,2
          6 / (n + 0), -n        | n != 0                       | 0,1,-;2           | 6 -1,- -,3 -2
          time(seen, 10), now()  | n = 1                        | 1 19,2 5;1 -      | 10 7654321,- 7654321
          COUNT(*), COUNT(v)     | n = 1                        | 0.5 1,- 1;0.5 2   | 2 1
          SUM(n), MIN(n), MAX(n) | n != 9                       | 2,9,-;1,4         | 7 1 4
          AVG(n), STDDEV(n)      | n > 0                        | 1,0;2,3           | 2.0 1.0
          STDDEV_POP(n), AVG(n)  | n > 0                        | 0;3               | - 3.0
          COUNT(*) + 1, SUM(n), n | n > 5                       | 1;2               | 1 - -
          MAX(n) - MIN(n), n     | n > 0                        | 5,9;6,0           | 4 6
          n, SUM(v)              | v > 1.0 GROUP BY n           | 2.0 1,0.5 2;3.0 1,4.0 - | 1 5.0,- 4.0
          COUNT(*)               | n > 0 GROUP BY time(time, 10) | 1 1,2 0;9 1,10 1 | 2,1
          COUNT(*)               | n > 0 GROUP BY n             | 0;0               | ''
          MEDIAN(v)              | n > 0                        | 9.0 0,1.0 1;- 1,2.0 1,3.0 1 | 2.0
          """)
  void filtersAndComputesAsTheNodeWould(String list, String filter, String slices, String whole)
      throws SqlException {
    SlicePlan plan = plan(list, "AND " + filter);

    assertThat(plan.slice().filters()).isEmpty();
    assertThat(plan.slice().select().columns()).allMatch(Expr.ColumnRef.class::isInstance);
    assertThat(text(merge(plan, slices, Encoding.TTB, MEMORY_BYTES))).isEqualTo(whole);
  }

  @Test
  void aDivisionByZeroFailsAFilteredQueryOnlyInARowThatPasses() throws SqlException {
    SlicePlan plan = plan("v / n", "AND v > 1.0");

    assertThat(text(merge(plan, "0.5 0,4.0 2", Encoding.TTB, MEMORY_BYTES))).isEqualTo("2.0");
    assertThatThrownBy(() -> merge(plan, "4.0 0,4.0 2", Encoding.TTB, MEMORY_BYTES))
        .hasMessage("Divide by zero");
  }

  @Test
  void neitherAnOffsetNorABlobCrashesTheOlderVersion() throws SqlException {
    Scan scan = scan(TS_1_5, "", "raw", "LIMIT 1 OFFSET 9");

    assertThat(NodeCrashes.ofStatement(scan)).isEmpty();
    assertThat(NodeCrashes.inProtobuf(scan)).isFalse();
  }

  private static SlicePlan plan(String list, String tail) throws SqlException {
    return new SlicePlan(scan(TS_3_0, "", list, tail), NOW_MS);
  }

  private static Scan scan(RiakVersion version, String order, String list, String tail)
      throws SqlException {
    TableSchema schema = ((Statement.CreateTable) parse(version, TABLE.formatted(order))).schema();
    String sql = "SELECT " + list + " FROM m WHERE s = 'a' AND time > 0 AND time < 9000 " + tail;
    return ScanReader.read((Statement.Select) parse(version, sql), schema, ZoneOffset.UTC, null);
  }

  private static Statement parse(RiakVersion version, String sql) throws SqlException {
    return SqlParser.parse(version, ByteString.copyFromUtf8(sql));
  }

  private static Result merge(SlicePlan plan, String slices, Encoding encoding, long memoryBytes) {
    var out = new ReplyWriter(TS_3_0, encoding);
    Merger merger = plan.merger(out, memoryBytes);
    Heading heading = Heading.of(plan.slice().shape().columns());
    for (String slice : slices.split(";", -1)) {
      for (String row : slice.isEmpty() ? new String[0] : slice.split(",", -1)) {
        List<Term> cells = Arrays.stream(row.split(" ")).map(Riak3SlicePlanTest::term).toList();
        merger.onRow(heading, Terms.row(TS_3_0, cells));
      }
      merger.endSlice();
    }
    merger.finish();
    return Results.read(out.finish().writeBytes(out.drain()));
  }

  private static Term term(String cell) {
    if (cell.equals("-")) {
      return Term.NIL;
    }
    if (cell.startsWith("x")) {
      return new Term.Binary(ByteString.fromHex(cell.substring(1)));
    }
    return cell.contains(".")
        ? new Term.Real(Double.parseDouble(cell))
        : new Term.Int(Long.parseLong(cell));
  }

  private static String text(Result result) {
    return result.rows().stream()
        .map(row -> row.stream().map(Riak3SlicePlanTest::text).collect(Collectors.joining(" ")))
        .collect(Collectors.joining(","));
  }

  private static String text(Value cell) {
    return cell.equals(Value.NULL) ? "-" : cell.toString().replaceAll(".*=|]", "");
  }
}
