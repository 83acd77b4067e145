package levee.protocol.sql;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Riak TS 3.0 makes of statements that its recordings do not hold. */
class Riak3ReadingTest {
  private static final TableSchema GAUGE = Fixtures.TABLES.get("gauge");

  private static Scan scan(String sql) throws SqlException {
    return Fixtures.scan(TS_3_0, sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7 / 2                                        | 3
          7 / 2.0                                      | 4
          -7 / 2.0 + 10                                | 7
          -7 / 2 + 10                                  | 7
          1 + 2 * 3s - (4ms - 1)                       | 5998
          99999999999999999999 - 99999999999999999990  | 9
          now() - NOW() + 5                            | 5
          """)
  void foldsArithmeticAsErlangDoes(String arithmetic, long ms) throws SqlException {
    assertThat(scan("~station = 'a' AND time = " + arithmetic).range())
        .isEqualTo(new TimeRange(ms, ms));
  }

  @Test
  void nowInArithmeticIsTheClock() throws SqlException {
    var select =
        (Statement.Select)
            Fixtures.parse(TS_3_0, "~station = 'a' AND time > now() - 1h AND time <= now() + 0");
    InstantSource clock = InstantSource.fixed(Instant.ofEpochMilli(10_000_000));
    assertThat(ScanReader.read(select, GAUGE, ZoneOffset.UTC, null, clock).range())
        .isEqualTo(new TimeRange(6_400_001, 10_000_000));
  }

  @Test
  void computedWidthsAndFractionsAreFoldedButKeepTheirNames() throws SqlException {
    Scan buckets = scan("SELECT time(time, -2 * 1h) FROM gauge WHERE {day}");
    assertThat(buckets.select().columns()).containsExactly(new Expr.TimeBucket("time", 7_200_000));
    assertThat(buckets.shape().columns())
        .containsExactly(new Column("TIME(time, (-2*3600000))", ColumnType.TIMESTAMP));

    Scan ranks =
        scan(
            "SELECT PERCENTILE_CONT(samples, 0.5 * (1 / 2)), MODE(samples) FROM gauge WHERE {day}");
    assertThat(ranks.select().columns())
        .containsExactly(
            new Expr.OrderStatistic(Expr.Statistic.PERCENTILE_CONT, "samples", 0.25),
            new Expr.OrderStatistic(Expr.Statistic.MODE, "samples", 0));
    assertThat(ranks.shape().columns())
        .containsExactly(
            new Column("samples", ColumnType.DOUBLE), new Column("samples", ColumnType.SINT64));
    assertThat(ranks.filters()).containsExactly(new Condition.NullTest("samples", false));
  }

  /** The pairs are what Erlang 22 gives. Unicode itself would give another for the last four. */
  @ParameterizedTest
  @CsvSource({
    "de\u0301bit, d\u00e9bit",
    "a\u0302\u0323, \u1ead",
    "\u212b, \u00c5",
    "\u0958, \u0915\u093c",
    "\u1112\u1161\u11ab, \ud55c",
    "\u0b95\u0bca, \u0b95\u0bc6\u0bbe",
    "\u0995\u09cb, \u0995\u09c7\u09be",
    "e\u200d\u0301, \u00e9\u200d",
    "\u1113\uac00, \u1113\u1100\u1161"
  })
  void keysAreNormalisedInEveryStatement(String written, String stored) throws SqlException {
    String where = "station = '" + written + "' AND time = 1";
    var insert = Fixtures.parse(TS_3_0, "INSERT INTO gauge VALUES ('" + written + "', 1)");
    var delete = Fixtures.parse(TS_3_0, "DELETE FROM gauge WHERE " + where);
    assertThat(
            List.of(
                scan("~" + where).series().get(0),
                WriteReader.rows((Statement.Insert) insert, GAUGE, ZoneOffset.UTC).get(0).get(0),
                WriteReader.key((Statement.Delete) delete, GAUGE, ZoneOffset.UTC).get(0)))
        .containsOnly(Value.text(stored));
    assertThat(Fixtures.scan(TS_1_5, "~" + where).series()).containsExactly(Value.text(written));
  }

  @Test
  void hexIsNotNormalisedAndStaysSoWhenWritten() throws SqlException {
    Scan scan = scan("~station = 0x65cc81 AND time = 1");
    assertThat(scan.series()).containsExactly(Value.text("e\u0301"));
    assertThat(scan(SqlWriter.select(scan, scan.range()).toStringUtf8()).series())
        .isEqualTo(scan.series());
  }

  @Test
  void aKelvinSignInANameIsTheLetter() throws SqlException {
    assertThat(Fixtures.parse(TS_3_0, "DESCRIBE \u212a")).isEqualTo(new Statement.Describe("K"));
  }

  @Test
  void aVerticalTabAroundADateIsSpace() throws SqlException {
    String sql = "~station = 'a' AND time = '\0131970-01-02'";
    assertThat(scan(sql).range()).isEqualTo(new TimeRange(86_400_000, 86_400_000));
    assertThatThrownBy(() -> Fixtures.scan(TS_1_5, sql)).isInstanceOf(SqlException.class);
  }

  @Test
  void theNewWordsAreNamesOnlyInQuotes() throws SqlException {
    String ddl = "CREATE TABLE alter (in BLOB NOT NULL, PRIMARY KEY ((in), in))";
    TableSchema created = ((Statement.CreateTable) Fixtures.parse(TS_1_5, ddl)).schema();
    assertThat(Fixtures.parse(TS_3_0, ddl)).isInstanceOf(Statement.Other.class);

    TableSchema schema = TableSchema.fromDescribe("alter", created.describe());
    List<Value> series = List.of(Value.text("a"));
    var select = (Statement.Select) SqlParser.parse(TS_3_0, SqlWriter.rows(schema, series, null));
    assertThat(ScanReader.read(select, schema, ZoneOffset.UTC, null).series()).isEqualTo(series);
    assertThat(SqlParser.parse(TS_3_0, SqlWriter.describe("alter")))
        .isEqualTo(new Statement.Describe("alter"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND samples IN (1, 2)",
        "~{day} AND level > 1 + 1",
        "~station = 'a' AND time = 5ms",
        "SELECT now() FROM gauge WHERE {day}",
        "SELECT time(time, 1h) FROM gauge WHERE {day}",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY time(time, 1h)",
        "SELECT MEDIAN(level) FROM gauge WHERE {day}",
        "ALTER TABLE gauge WITH (n_val = 2)"
      })
  void theOlderVersionStillRejectsIt(String sql) throws SqlException {
    Fixtures.check(TS_3_0, sql);
    assertThatThrownBy(() -> Fixtures.check(TS_1_5, sql)).isInstanceOf(SqlException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          samples > 1 AND samples > 5 AND samples >= 3  | "samples" > 5
          samples = 4 AND samples < 9 AND samples >= 4  | "samples" = 4
          samples < 9 AND samples <= 3                  | "samples" <= 3
          time IS NOT NULL                              | ''
          """)
  void filtersThatOthersImplyAreDropped(String filters, String kept) throws SqlException {
    String key = scan("~{day} AND " + filters).filterKey();
    assertThat(key).contains(kept).doesNotContain("> 1", ">= 3", "< 9", "NULL");
  }

  @Test
  void noFilterIsWrittenForANode() throws SqlException {
    Scan scan = scan("~{day} AND level > 1.0");
    assertThatThrownBy(() -> SqlWriter.count(scan, scan.range())).hasMessageContaining("filters");
    assertThat(scan(SqlWriter.count(scan.asFetched(), scan.range()).toStringUtf8()).filters())
        .isEmpty();
  }

  @Test
  void listsOfAnyLengthHaveOneForm() throws SqlException {
    assertThat(List.of(form("(1)"), form("(1, 2, 3)"), form("('a', \"b\", NULL)")))
        .containsOnly(form("(7, 8)"));
    assertThat(form("(1, 2)").text())
        .isEqualTo("SELECT TIME(t, ? h) FROM x WHERE a IN (?) OR b = ?");
  }

  private static StatementForm form(String list) throws SqlException {
    FormWriter form = new FormWriter();
    String sql = "select time(t, 1h) from x where a in " + list + " or b = 2";
    SqlParser.parse(TS_3_0, ByteString.copyFromUtf8(sql), SqlLimits.DEFAULT, form);
    return form.form();
  }

  @Test
  void theLongestListIsReadAndApplied() throws SqlException {
    String list =
        IntStream.range(0, SqlLimits.MOST_TERMS - 10)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(", "));
    String sql = "SELECT * FROM gauge WHERE samples IN (%s) AND station = 'a' AND time = 1 + 1";
    var select =
        (Statement.Select)
            SqlParser.parse(
                TS_3_0,
                ByteString.copyFromUtf8(sql.formatted(list)),
                new SqlLimits(1 << 20, SqlLimits.MOST_NESTING, SqlLimits.MOST_TERMS));
    Scan scan = ScanReader.read(select, GAUGE, ZoneOffset.UTC, null);
    var filter = new RowFilter(scan, GAUGE.columns());
    assertThat(filter.passes(cell -> new Value.Int(2989))).isTrue();
    assertThat(filter.passes(cell -> new Value.Int(2990))).isFalse();
    assertThatThrownBy(() -> scan(sql.formatted(list))).hasMessageContaining("terms");
  }
}
