package levee.protocol.sql;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters on the local key's further columns move the ends of a 3.0 scan, but not of a slice. */
class ExtendedKeysTest {
  private static final List<String> COLUMNS = List.of("t", "a", "b");

  private static TableSchema table(String localKey) throws SqlException {
    String ddl =
        "CREATE TABLE x (t TIMESTAMP NOT NULL, a SINT64 NOT NULL, b SINT64 NOT NULL,"
            + " PRIMARY KEY ((QUANTUM(t, 1, 'd')), %s))";
    return ((Statement.CreateTable) Fixtures.parse(TS_3_0, ddl.formatted(localKey))).schema();
  }

  private static Scan read(TableSchema schema, ByteString sql) throws SqlException {
    var select = (Statement.Select) SqlParser.parse(TS_3_0, sql);
    return ScanReader.read(select, schema, ZoneOffset.UTC, null);
  }

  private static Scan scan(TableSchema schema, String filters) throws SqlException {
    return read(
        schema,
        ByteString.copyFromUtf8("SELECT * FROM x WHERE " + filters + " AND t > 1 AND t < 5"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t, a, b      | a = 1            | 1 | 5
          t, a, b      | a > 1            | 2 | 4
          t, a, b      | a >= 1           | 1 | 4
          t, a, b      | a < 1            | 2 | 5
          t, a, b      | a > 1 AND b = 1  | 1 | 4
          t, a, b      | b = 1            | 2 | 4
          t, a, b      | a IN (1, 2)      | 2 | 4
          t, a DESC, b | a > 1            | 2 | 5
          t, a DESC, b | a <= 1           | 1 | 4
          """)
  void theRangeIsWhatIsScanned(String localKey, String filters, long fromMs, long toMs)
      throws SqlException {
    assertThat(scan(table(localKey), filters).range()).isEqualTo(new TimeRange(fromMs, toMs));
  }

  @Test
  void rowsThatTheKeysCutOffAreFiltered() throws SqlException {
    Scan swapped = scan(table("t DESC, a, b"), "a < 2");
    assertThat(returns(swapped, 4, 1, 0)).isTrue();
    assertThat(returns(swapped, 5, 1, 0)).isFalse();

    Scan oneSide = scan(table("t, a, b"), "(a = 1 AND b != 9 OR a = 2 AND b != 9)");
    assertThat(List.of(returns(oneSide, 1, 1, 0), returns(oneSide, 1, 2, 0)))
        .containsExactly(false, true);
  }

  private static boolean returns(Scan scan, long... row) {
    List<Column> columns = COLUMNS.stream().map(scan.schema()::column).toList();
    return scan.range().overlapMs(row[0], row[0] + 1) > 0
        && new RowFilter(scan, columns).passes(cell -> new Value.Int(row[cell]));
  }

  @Test
  void aProbeScansAllOfEveryTable() throws SqlException {
    for (TableSchema schema : Fixtures.TABLES.values()) {
      List<Value> series =
          schema.seriesColumns().stream().map(key -> SqlWriter.anyValue(key.type())).toList();
      TimeRange range = schema.quantum() == null ? null : new TimeRange(5, 9);
      Scan scan = read(schema, SqlWriter.rows(schema, series, range));
      for (ProbeFilter filter : ProbeFilter.of(scan.version())) {
        Scan probe = read(schema, SqlWriter.probe(scan, filter));
        assertThat(probe.series()).isEqualTo(series);
        assertThat(probe.range()).isEqualTo(range);
        assertThat(probe.filters()).hasSize(1);
      }
    }
  }
}
