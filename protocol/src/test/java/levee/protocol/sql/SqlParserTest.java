package levee.protocol.sql;

import static levee.protocol.sql.Fixtures.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlParserTest {
  private static final SqlLimits SMALL = new SqlLimits(60, 2, 3);

  private static Statement parseSmall(String sql) throws SqlException {
    return SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(sql), SMALL);
  }

  @Test
  void eachKindOfStatementIsToldApart() throws SqlException {
    assertThat(parse("describe \"a\"\"b\";")).isEqualTo(new Statement.Describe("a\"b"));
    assertThat(parse("Show Tables")).isEqualTo(new Statement.ShowTables());
    assertThat(parse("SHOW CREATE TABLE a-b")).isEqualTo(new Statement.ShowCreateTable("a-b"));
    assertThat(parse("/* x */--y\nexplain SELECT a FROM b")).isInstanceOf(Statement.Explain.class);
    assertThat(parse("\0/* x */--y\nselect*from\"b\"")).isInstanceOf(Statement.Select.class);
    assertThat(parse("")).isInstanceOf(Statement.Other.class);
    assertThat(parse("\uFEFFSELECT a FROM b")).isInstanceOf(Statement.Other.class);
  }

  @Test
  void aSyntaxErrorGivesItsPlaceAndNoneOfTheText() {
    assertThatThrownBy(() -> parse("SELECT timeout notfound FROM t"))
        .hasMessage("syntax error at byte 16: expected FROM");
  }

  @Test
  void createTableKeepsItsProperties() throws SqlException {
    var created =
        (Statement.CreateTable)
            parse(
                "CREATE TABLE t (PRIMARY KEY ((a), a ASC), a BLOB NOT NULL) WITH (n=1, r='one',)");
    assertThat(created.table()).isEqualTo("t");
    assertThat(created.properties())
        .isEqualTo(Map.of("n", new Value.Int(1), "r", Value.text("one")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          z BLOB                                            | Missing primary key
          PRIMARY KEY (a)                                   | No local key specified.
          PRIMARY KEY ((a))                                 | No local key specified.
          PRIMARY KEY ((a), a, a)                           | duplicate fields
          PRIMARY KEY ((a, t), a)                           | does not match
          PRIMARY KEY ((x), x)                              | non-existent
          z BLOB, PRIMARY KEY ((a), a, z)                   | has 'null' fields
          PRIMARY KEY ((a DESC), a)                         | only be used in the local key
          PRIMARY KEY ((a), a DESC)                         | marked descending
          PRIMARY KEY ((QUANTUM(a, 1, d)), a)               | type of timestamp
          PRIMARY KEY ((QUANTUM(t, 0, d)), t)               | positive integer
          PRIMARY KEY ((QUANTUM(a,1,d), QUANTUM(t,1,d)), a, t) | More than one quantum
          """)
  void aBadKeyIsLeftToRiak(String key, String reason) throws SqlException {
    var other =
        (Statement.Other)
            parse("CREATE TABLE t (a DOUBLE NOT NULL, t TIMESTAMP NOT NULL, " + key + ")");
    assertThat(other.reason()).contains(reason);
  }

  @Test
  void eachLimitAllowsItsValueAndNoMore() throws SqlException {
    String longest = "SELECT a FROM b" + " ".repeat(45);
    Map<String, String> limits =
        Map.of(
            longest,
            longest + " ",
            "SELECT ((a)), (a) FROM b",
            "SELECT (((a))) FROM b",
            "SELECT a, a + 1 FROM b WHERE a = 1 OR a = 2",
            "SELECT a, a, a, a, a FROM b");
    for (Map.Entry<String, String> limit : limits.entrySet()) {
      assertThat(parseSmall(limit.getKey())).isInstanceOf(Statement.Select.class);
      assertThatThrownBy(() -> parseSmall(limit.getValue()))
          .matches(e -> ((SqlException) e).harmful());
    }
    assertThatThrownBy(() -> parseSmall("SELECT 1 + 2 * 3 - 4 FROM b"))
        .hasMessageContaining("operators");
    assertThatThrownBy(() -> parse("~time = " + "9".repeat(100_000)))
        .hasMessageContaining("digits");
  }

  @Test
  void aSelectCannotHideBehindTheLengthLimit() {
    for (String padding :
        List.of(" ".repeat(70), "/* " + "x".repeat(70) + " */", "--" + "5".repeat(70) + "x\n")) {
      assertThatThrownBy(() -> parseSmall(padding + "SELECT a FROM b"))
          .hasMessageContaining("longer than");
    }
  }

  @Test
  void aLongInsertIsRecognisedButItsRowsAreLeftForLater() throws SqlException {
    Statement unread = new Statement.Insert(RiakVersion.TS_1_5, "t", List.of(), List.of());
    assertThat(parse("INSERT INTO t VALUES (1)" + ",(1)".repeat(50_000))).isEqualTo(unread);
    assertThat(parseSmall("INSERT INTO t VALUES (1)" + ",(1)".repeat(50))).isEqualTo(unread);
  }

  @Test
  void statementsAtTheHighestLimitsFitOnTheUsualStack() throws Exception {
    int depth = SqlLimits.MOST_NESTING;
    SqlLimits most = new SqlLimits(1 << 20, depth, SqlLimits.MOST_TERMS);
    String anyOf =
        IntStream.range(5, most.maxTerms())
            .mapToObj(i -> "samples = " + i)
            .collect(Collectors.joining(" OR "));
    String where = " FROM gauge WHERE " + Fixtures.DAY + " AND time != '2017'";
    List<String> statements =
        List.of(
            "SELECT *" + where + " AND (" + anyOf + ")",
            "SELECT *" + where + " AND " + anyOf.replace("OR", "AND"),
            "SELECT *" + where + " AND (ok = true".repeat(depth) + ")".repeat(depth),
            "SELECT "
                + "-(".repeat(depth)
                + "1"
                + ")".repeat(depth)
                + " + 1".repeat(depth)
                + where);
    for (String sql : statements) {
      FutureTask<ByteString> rewritten =
          new FutureTask<>(
              () -> {
                var select =
                    (Statement.Select)
                        SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(sql), most);
                Scan scan =
                    ScanReader.read(select, Fixtures.TABLES.get("gauge"), ZoneOffset.UTC, null);
                return SqlWriter.select(scan, scan.range());
              });
      new Thread(null, rewritten, "usual stack", 1 << 20).start();
      assertThat(rewritten.get().toStringUtf8()).contains("\"time\" != 1483228800000");
    }
    assertThatThrownBy(() -> new SqlLimits(1, depth + 1, 1)).hasMessageContaining("from 1 to 400");
  }

  @Test
  void aLongListOfAlternativesIsRewrittenWithoutDeepNesting() throws SqlException {
    String anyOf =
        IntStream.range(0, 1000)
            .mapToObj(i -> "samples = " + i)
            .collect(Collectors.joining(" OR "));
    Scan scan = Fixtures.scan("~{day} AND (" + anyOf + ")");
    assertThat(Fixtures.scan(SqlWriter.count(scan, scan.range()).toStringUtf8()).filterKey())
        .contains("= 0", "= 999");
  }

  @Test
  void sortingAWhereClauseTakesBoundedWork() throws SqlException {
    IntFunction<String> pairs =
        count ->
            IntStream.range(0, count)
                .mapToObj(i -> "(samples = %d AND level = %<d.0) AND (".formatted(count - i))
                .collect(Collectors.joining("", "~", "{day}" + ")".repeat(count)));
    assertThat(Fixtures.scan(pairs.apply(20)).filters()).hasSize(40);
    assertThatThrownBy(() -> parse(pairs.apply(250))).hasMessageContaining("too intricate");
  }

  @Provide
  Arbitrary<String> recorded() {
    return Arbitraries.of(
        Fixtures.lines("statements.jsonl").stream().map(line -> line.get("sql").asText()).toList());
  }

  @Property(seed = "1", tries = 2000)
  void splicedStatementsFailOnlyWithSqlException(
      @ForAll("recorded") String head,
      @ForAll("recorded") String tail,
      @ForAll @IntRange(max = 100) int headPercent,
      @ForAll @IntRange(max = 100) int tailPercent) {
    String sql =
        head.substring(0, head.length() * headPercent / 100)
            + tail.substring(tail.length() * tailPercent / 100);
    assertThat(catchThrowable(() -> Fixtures.check(sql)))
        .matches(thrown -> thrown == null || thrown instanceof SqlException);
  }
}
