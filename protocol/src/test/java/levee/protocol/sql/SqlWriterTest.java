package levee.protocol.sql;

import static levee.protocol.sql.Fixtures.TABLES;
import static levee.protocol.sql.Fixtures.scan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.function.Predicate;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Operator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;

class SqlWriterTest {
  private static final TimeRange RANGE = new TimeRange(10, 20);

  /** The columns that generated filters test. A row gives each of them 0, 1 or 2. */
  private static final List<String> COLUMNS = List.of("id", "at", "reading");

  private static Scan reread(ByteString sql) throws SqlException {
    return scan(sql.toStringUtf8());
  }

  @Test
  void aSeriesAndARangeArePlainSql() {
    assertThat(
            SqlWriter.rows(TABLES.get("gauge"), List.of(Value.text("weir")), RANGE).toStringUtf8())
        .isEqualTo(
            "SELECT * FROM \"gauge\" WHERE \"station\" = 'weir'"
                + " AND \"time\" >= 10 AND \"time\" <= 20");
  }

  @Property(seed = "1", tries = 300)
  void anySeriesAndRangeAreReadBack(
      @ForAll("bytes") ByteString tag,
      @ForAll boolean live,
      @ForAll("doubles") double depth,
      @ForAll long run,
      @ForAll long one,
      @ForAll long other)
      throws SqlException {
    List<Value> series =
        List.of(
            new Value.Bytes(tag), new Value.Bool(live), new Value.Real(depth), new Value.Int(run));
    TimeRange range = new TimeRange(Math.min(one, other), Math.max(one, other));
    Scan scan = reread(SqlWriter.rows(TABLES.get("batches"), series, range));
    assertThat(scan.series()).isEqualTo(series);
    assertThat(scan.range())
        .isEqualTo(new TimeRange(Math.max(0, range.fromMs()), Math.max(0, range.toMs())));
    assertThat(scan.filtered()).isFalse();
  }

  @Property(seed = "1", tries = 200)
  void anyNameIsReadBack(@ForAll @Chars({'a', '"', '\'', ' ', '-', '\0', '\r'}) String name)
      throws SqlException {
    assertThat(SqlParser.parse(RiakVersion.TS_1_5, SqlWriter.describe("t" + name)))
        .isEqualTo(new Statement.Describe("t" + name));
  }

  @Property(seed = "1", tries = 500, edgeCases = EdgeCasesMode.NONE)
  void filtersPassTheSameRowsOverAnotherRange(@ForAll("filtered") Scan scan) throws SqlException {
    Scan again = reread(SqlWriter.select(scan, RANGE));
    assertThat(again.series()).isEqualTo(scan.series());
    assertThat(again.range()).isEqualTo(RANGE);
    for (int row = 0; row < 27; row++) {
      Predicate<Condition> passes = passes(new int[] {row % 3, row / 3 % 3, row / 9});
      assertThat(again.filters().stream().allMatch(passes))
          .isEqualTo(scan.filters().stream().allMatch(passes));
    }
  }

  @Test
  void everyRecordedScanIsRewrittenWithItsShapeButNoWindow() throws SqlException {
    int rewritten = 0;
    for (var line : Fixtures.lines("statements.jsonl")) {
      if (line.get("kind").asText().equals("select") && line.get("error").isNull()) {
        Scan scan = scan(line.get("sql").asText());
        Scan again = reread(SqlWriter.select(scan, scan.range() == null ? null : RANGE));
        assertThat(again.series()).isEqualTo(scan.series());
        assertThat(again.select().columns()).isEqualTo(scan.select().columns());
        assertThat(again.shape().groupBy()).isEqualTo(scan.shape().groupBy());
        assertThat(again.shape().buffered()).isFalse();
        assertThat(again.filtered()).isEqualTo(scan.filtered());
        rewritten++;
      }
    }
    assertThat(rewritten).isGreaterThan(250);
  }

  @Test
  void awkwardArithmeticKeepsItsMeaning() throws SqlException {
    Scan scan = scan("SELECT 1 - samples, -(-1) - -2, (level/2) / 3 FROM gauge WHERE {day}");
    assertThat(reread(SqlWriter.select(scan, RANGE)).select().columns())
        .isEqualTo(scan.select().columns());
  }

  /** On a real node, a null test beside a comparison of the same number passes no row at all. */
  @Test
  void noNullTestIsPairedWithAComparisonThatHadNone() throws SqlException {
    String ticks = "SELECT * FROM ticks WHERE time > 1 AND time < 9 AND (price = 1.0 OR time %s)";
    assertThat(SqlWriter.count(scan(ticks.formatted("> 5")), RANGE).toStringUtf8())
        .doesNotContain("NULL");
    assertThat(reread(SqlWriter.count(scan(ticks.formatted("IS NULL")), RANGE)).filterKey())
        .doesNotContain("\"time\" =");
  }

  @Test
  void whatSqlCannotSayIsRefused() {
    List<Value> series = List.of(Value.text("a"));
    assertThatIllegalArgumentException().isThrownBy(() -> SqlWriter.describe("a\nb"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SqlWriter.rows(TABLES.get("gauge"), List.of(Value.NULL), RANGE));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SqlWriter.rows(TABLES.get("gauge"), series, null));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SqlWriter.rows(TABLES.get("visits"), series, RANGE));
  }

  @Provide
  Arbitrary<ByteString> bytes() {
    return Arbitraries.oneOf(
        Arbitraries.bytes().array(byte[].class).ofMaxSize(8).map(ByteString::copyFrom),
        Arbitraries.strings().withChars("a'\"\\-/* ").ofMaxLength(8).map(ByteString::copyFromUtf8));
  }

  @Provide
  Arbitrary<Double> doubles() {
    return Arbitraries.randomValue(random -> Double.longBitsToDouble(random.nextLong()))
        .filter(Double::isFinite);
  }

  @Provide
  Arbitrary<Scan> filtered() {
    return condition(3)
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(SqlWriterTest::scanWith)
        .ignoreException(IllegalArgumentException.class);
  }

  private static Scan scanWith(List<Condition> filters) {
    SqlText sql = new SqlText().raw("SELECT * FROM probe WHERE id = 1 AND at > 0 AND at < 99");
    filters.forEach(filter -> sql.raw(" AND ").condition(filter));
    try {
      return scan(sql.toString());
    } catch (SqlException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Arbitrary<Condition> condition(int depth) {
    Arbitrary<String> columns = Arbitraries.of(COLUMNS);
    Arbitrary<Condition> comparison =
        Combinators.combine(
                columns, Arbitraries.of(Operator.class), Arbitraries.integers().between(0, 2))
            .as(
                (column, operator, n) ->
                    new Condition.Comparison(
                        column,
                        operator,
                        column.equals("reading") ? new Value.Real(n) : new Value.Int(n)));
    Arbitrary<Condition> nullTest =
        Combinators.combine(columns, Arbitraries.of(true, false)).as(Condition.NullTest::new);
    if (depth == 0) {
      return comparison;
    }
    Arbitrary<Condition> side = condition(depth - 1);
    var sides = Combinators.combine(side, side);
    return Arbitraries.oneOf(
        comparison,
        comparison,
        nullTest,
        sides.as(Condition.Or::new),
        sides.as(Condition.And::new));
  }

  /** A reading of 0 counts as NULL too, and a key never does. */
  private static Predicate<Condition> passes(int[] row) {
    return condition -> {
      if (condition instanceof Condition.And and) {
        return passes(row).test(and.left()) && passes(row).test(and.right());
      }
      if (condition instanceof Condition.Or or) {
        return passes(row).test(or.left()) || passes(row).test(or.right());
      }
      if (condition instanceof Condition.NullTest test) {
        return test.isNull() == (test.column().equals("reading") && row[2] == 0);
      }
      var c = (Condition.Comparison) condition;
      double value =
          c.value() instanceof Value.Real r ? r.value() : ((Value.Int) c.value()).value();
      return c.operator().holds(Double.compare(row[COLUMNS.indexOf(c.column())], value));
    };
  }
}
