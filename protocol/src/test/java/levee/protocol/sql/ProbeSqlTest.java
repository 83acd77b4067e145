package levee.protocol.sql;

import static levee.protocol.sql.Fixtures.TABLES;
import static levee.protocol.sql.Fixtures.scan;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Operator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProbeSqlTest {
  private static final TimeRange RANGE = new TimeRange(10, 20);

  private static Scan probe(Scan scan, ProbeFilter filter) throws SqlException {
    return scan(SqlWriter.probe(scan, filter).toStringUtf8());
  }

  @ParameterizedTest
  @EnumSource(ProbeFilter.class)
  void readsTheSeriesAndRangeOfEveryTableAndMatchesNoRow(ProbeFilter filter) throws SqlException {
    assertThat(TABLES).isNotEmpty();
    for (TableSchema table : TABLES.values()) {
      List<Value> series =
          table.seriesColumns().stream().map(key -> SqlWriter.anyValue(key.type())).toList();
      TimeRange range = table.quantum() == null ? null : RANGE;

      Scan probe = probe(scan(SqlWriter.rows(table, series, range).toStringUtf8()), filter);

      assertThat(probe.series()).as(table.name()).isEqualTo(series);
      assertThat(probe.range()).as(table.name()).isEqualTo(range);
      assertThat(probe.filters())
          .as(table.name())
          .anyMatch(each -> isNeverTrue(each, table) || differsFromSeries(each, probe));
    }
  }

  @ParameterizedTest
  @EnumSource(ProbeFilter.class)
  void dropsTheQuerysOwnFiltersAndShape(ProbeFilter filter) throws SqlException {
    Scan dressed =
        scan("SELECT level FROM gauge WHERE {day} AND note = 'x' ORDER BY level LIMIT 3");

    assertThat(SqlWriter.probe(dressed, filter)).isEqualTo(SqlWriter.probe(scan("~{day}"), filter));
    assertThat(probe(dressed, filter).select().columns()).containsExactly(Expr.COUNT_ALL);
    assertThat(probe(dressed, filter).shape().buffered()).isFalse();
  }

  /** Riak TS 3.0 rejects a null test of a key without scanning. */
  @Test
  void theContradictionHasNoNullTest() throws SqlException {
    assertThat(SqlWriter.probe(scan("~{day}"), ProbeFilter.CONTRADICTION).toStringUtf8())
        .doesNotContain("NULL");
  }

  @Property(seed = "1", tries = 200)
  void aSeriesTextStaysText(@ForAll("awkward") String station, @ForAll ProbeFilter filter)
      throws SqlException {
    List<Value> series = List.of(Value.text(station));
    Scan scan = scan(SqlWriter.rows(TABLES.get("gauge"), series, RANGE).toStringUtf8());

    Scan probe = probe(scan, filter);

    assertThat(probe.series()).isEqualTo(series);
    assertThat(probe.range()).isEqualTo(RANGE);
    assertThat(probe.filters())
        .singleElement()
        .matches(each -> isNeverTrue(each, probe.schema()) || differsFromSeries(each, probe));
  }

  private static boolean differsFromSeries(Condition filter, Scan scan) {
    return !scan.series().isEmpty()
        && filter.equals(
            new Condition.Comparison(
                scan.schema().seriesColumns().get(0).name(),
                Condition.Operator.NOT_EQUAL,
                scan.series().get(0)));
  }

  @Provide
  Arbitrary<String> awkward() {
    return Arbitraries.of("a", "'", "\"", "\\", "--", "/*", ";", "\n", "é", ")", " OR time > 0")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }

  private static boolean isNeverTrue(Condition condition, TableSchema table) {
    if (condition instanceof Condition.Or or) {
      return isNeverTrue(or.left(), table) && isNeverTrue(or.right(), table);
    }
    if (condition instanceof Condition.And and) {
      return denies(and.left(), and.right())
          || denies(and.right(), and.left())
          || isNeverTrue(and.left(), table)
          || isNeverTrue(and.right(), table);
    }
    return condition instanceof Condition.NullTest test
        && test.isNull()
        && !table.nullable().contains(test.column());
  }

  private static boolean denies(Condition one, Condition other) {
    return one instanceof Condition.Comparison equal
        && equal.operator() == Operator.EQUAL
        && other.equals(
            new Condition.Comparison(equal.column(), Operator.NOT_EQUAL, equal.value()));
  }
}
