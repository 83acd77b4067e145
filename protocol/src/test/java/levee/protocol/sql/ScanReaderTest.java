package levee.protocol.sql;

import static levee.protocol.schema.ColumnType.DOUBLE;
import static levee.protocol.schema.ColumnType.SINT64;
import static levee.protocol.schema.ColumnType.TIMESTAMP;
import static levee.protocol.schema.ColumnType.VARCHAR;
import static levee.protocol.sql.Fixtures.scan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Operator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanReaderTest {
  private static Scan covered(String sql, TimeRange cover) throws SqlException {
    var select = (Statement.Select) Fixtures.parse(sql);
    return ScanReader.read(select, Fixtures.TABLES.get(select.table()), ZoneOffset.UTC, cover);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          level * 3.28 + 1        | ((level*3.28)+1)            | DOUBLE
          1 - samples             | (samples-1)                 | SINT64
          samples - 1 - level     | (level-(samples-1))         | DOUBLE
          -level                  | -level                      | DOUBLE
          2s                      | 2000                        | SINT64
          100000.0                | 100000.0                    | DOUBLE
          1e6                     | 1.0e+6                      | DOUBLE
          2e23                    | 2.0e+23                     | DOUBLE
          1e-6                    | 0.000001                    | DOUBLE
          -25e-9                  | -2.5e-8                     | DOUBLE
          0.0                     | 0.0                         | DOUBLE
          0x6869                  | 'hi'                        | VARCHAR
          TRUE                    | true                        | BOOLEAN
          count(raw)              | COUNT(raw)                  | SINT64
          mean(samples)           | MEAN(samples)               | DOUBLE
          max(time)               | MAX(time)                   | TIMESTAMP
          SUM(samples) / COUNT(*) | (SUM(samples)/COUNT(*))     | SINT64
          """)
  void aComputedColumnHasRiaksNameAndType(String entry, String name, ColumnType type)
      throws SqlException {
    assertThat(scan("SELECT " + entry + " FROM gauge WHERE {day}").shape().columns())
        .containsExactly(new Column(name, type));
  }

  @Test
  void aStarStandsForEveryColumnEachTime() throws SqlException {
    Shape shape = scan("SELECT *, 1, \"*\" FROM ticks WHERE time = 1").shape();
    assertThat(shape.columns())
        .extracting(Column::type)
        .containsExactly(TIMESTAMP, DOUBLE, VARCHAR, SINT64, TIMESTAMP, DOUBLE, VARCHAR);
    assertThat(shape.kind()).isEqualTo(Shape.Kind.ROWS);
    assertThat(shape.buffered()).isFalse();
  }

  @Test
  void aggregatesAndGroupsAreToldApart() throws SqlException {
    assertThat(scan("SELECT 1 + MAX(level) FROM gauge WHERE {day}").shape().kind())
        .isEqualTo(Shape.Kind.AGGREGATE);
    Shape grouped = scan("SELECT note FROM gauge WHERE {day} GROUP BY ok, note").shape();
    assertThat(grouped.kind()).isEqualTo(Shape.Kind.GROUPS);
    assertThat(grouped.groupBy())
        .containsExactly(new Expr.ColumnRef("ok"), new Expr.ColumnRef("note"));
  }

  @Test
  void orderAndLimitAreKept() throws SqlException {
    Shape shape =
        scan("~{day} ORDER BY level DESC, note NULLS FIRST LIMIT 99999999999999999999 OFFSET 3")
            .shape();
    assertThat(shape.orderBy())
        .containsExactly(new SortKey("level", true, true), new SortKey("note", false, true));
    assertThat(shape.limit()).isEqualTo(OptionalLong.of(Long.MAX_VALUE));
    assertThat(shape.offset()).isEqualTo(3);
    assertThat(shape.buffered()).isTrue();
  }

  @Test
  void whatIsNeitherKeyNorBoundIsATypedFilter() throws SqlException {
    assertThat(scan("~{day} AND time != '1970-01-02' AND station = 'lock'").filters())
        .containsExactlyInAnyOrder(
            new Comparison("time", Operator.NOT_EQUAL, new Value.Int(86_400_000)),
            new Comparison("station", Operator.EQUAL, Value.text("lock")));
    assertThat(scan("~station = 'weir' AND time = 5").filtered()).isFalse();
  }

  @Test
  void theFilterKeyIgnoresRangeAndOrderButNotValues() throws SqlException {
    String key = scan("~{day} AND ok = true AND level > 1.5").filterKey();
    assertThat(scan("~level > 15e-1 AND station = 'weir' AND ok = TRUE AND time = 5").filterKey())
        .isEqualTo(key);
    assertThat(scan("~{day} AND ok = true AND level > 1.6").filterKey()).isNotEqualTo(key);
    assertThat(scan("~{day}").filterKey()).isEmpty();
  }

  @Test
  void aCoverReplacesTheRangeButNotTheRest() throws SqlException {
    TimeRange cover = new TimeRange(1_489_449_600_000L, 1_589_449_600_000L);
    Scan scan = covered("~station = 'weir' AND time > -9 AND time < -3 AND ok = true", cover);
    assertThat(scan.range()).isEqualTo(cover);
    assertThat(scan.quanta()).isEqualTo(40);
    assertThat(scan.series()).containsExactly(Value.text("weir"));
    assertThat(scan.filtered()).isTrue();
  }

  @Test
  void aCoverOnATableWithNoQuantumIsHarmful() {
    String sql = "SELECT * FROM visits WHERE site = 'dam'";
    assertThat(catchThrowableOfType(SqlException.class, () -> covered(sql, new TimeRange(1, 2))))
        .matches(SqlException::harmful);
  }

  @Test
  void rangesAtAndPastTheEdgesOfSixtyFourBitsDoNotOverflow() throws SqlException {
    String ticks = "SELECT * FROM ticks WHERE time >= %s AND time <= %s";
    Scan widest = scan(ticks.formatted(Long.MIN_VALUE, Long.MAX_VALUE));
    assertThat(widest.wideRange()).isNull();
    assertThat(widest.quanta()).isEqualTo(614_891_469_123_651L);

    Scan wider = scan(ticks.formatted(1, "9".repeat(300)));
    assertThat(wider.range()).isEqualTo(new TimeRange(1, Long.MAX_VALUE));
    assertThat(wider.quanta()).isEqualTo(Long.MAX_VALUE);

    Scan beyond = scan(ticks.formatted("3" + "0".repeat(30), "3" + "0".repeat(25) + "60000"));
    assertThat(beyond.quanta()).isEqualTo(3);
    assertThat(beyond.over(new TimeRange(1, 2)).exactToMs()).isEqualTo(2);
  }

  @Test
  void onlyATimeOfDayWithNoZoneNeedsTheDefaultZone() throws SqlException {
    for (String sql :
        List.of(
            "EXPLAIN SELECT * FROM t WHERE a = 1 OR t > '2017-03-14 09'",
            "INSERT INTO t VALUES (1), (2, '2017073T0926')",
            "DELETE FROM t WHERE t = '2017-03-14 09:26'")) {
      assertThat(Fixtures.parse(sql).usesDefaultZone()).as(sql).isTrue();
    }
    assertThat(
            Fixtures.parse("~station = '01581752' AND time > '2017-03-14 09Z'").usesDefaultZone())
        .isFalse();
  }
}
