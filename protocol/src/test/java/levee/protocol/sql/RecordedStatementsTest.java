package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Every statement recorded on a real node gets the verdict that the node gave. */
class RecordedStatementsTest {
  private static final int NO_TABLE_TO_DESCRIBE = 0;
  private static final int TABLE_EXISTS = 1014;
  private static final int TOO_MANY_QUANTA = 1025;

  /** Errors of Riak's that repeat a name or a token, or are an Erlang term with no words. */
  private static final String REWORDED =
      "(?s)Unexpected token.*|syntax error.*|Used .*|Function not.*|\n(?!Comparing).*|The '.*"
          + "|.* is not an active table|Field\\(s\\).*|Unable to get.*|Quantum time measure.*"
          + "|Query buffer.*|function_clause|badarg|unicode_in_identifier";

  private static final String REWORDED_OF_3_0 =
      "||\\{where_not_timeseries.*|incompatible_type.*|Arithmetic performed.*|Function 'TIME'.*"
          + "|Arguments for GROUP BY.*|GROUP BY can only.*|Error in group by.*|Unknown column.*";

  private static Stream<DynamicTest> each(String file, ThrowingConsumer<JsonNode> test) {
    return Fixtures.lines(file).stream()
        .map(line -> dynamicTest(line.path("sql").asText("table") + " ", () -> test.accept(line)));
  }

  @TestFactory
  Stream<DynamicTest> statementsAreReadAsRiakReadThem() {
    return replay(RiakVersion.TS_1_5, "statements.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> statementsAreReadAsRiak3ReadThem() {
    return replay(RiakVersion.TS_3_0, "statements-3.0.jsonl");
  }

  private static Stream<DynamicTest> replay(RiakVersion version, String file) {
    return each(
        file,
        line -> {
          String sql = line.get("sql").asText();
          JsonNode error = line.get("error");
          if (error.path("message").asText().contains("riak_pb_ts_codec, encode_")
              && version == RiakVersion.TS_3_0) {
            // Only writing the result in protobuf failed, so Levee asks for it in TTB.
            assertAccepted(version, sql, line);
          } else if (line.get("closes_connection").asBoolean()) {
            assertKeptFromRiak(version, sql);
          } else if (error.isNull()) {
            assertAccepted(version, sql, line);
          } else {
            assertRejected(version, sql, error.get("code").asInt(), error.get("message").asText());
          }
        });
  }

  private static void assertKeptFromRiak(RiakVersion version, String sql) throws SqlException {
    SqlException thrown =
        catchThrowableOfType(SqlException.class, () -> Fixtures.check(version, sql));
    assertThat(thrown == null ? Fixtures.parse(version, sql).crashesProtobuf() : thrown.harmful())
        .isTrue();
  }

  private static void assertAccepted(RiakVersion version, String sql, JsonNode line)
      throws SqlException {
    Fixtures.check(version, sql);
    Statement statement = Fixtures.parse(version, sql);
    assertThat(statement.crashesProtobuf()).isFalse();
    assertThat(statement instanceof Statement.Select)
        .isEqualTo(line.get("kind").asText().equals("select"));
    if (statement instanceof Statement.Select) {
      Scan scan = Fixtures.scan(version, sql);
      assertRange(scan, line);
      assertThat(scan.quanta()).isEqualTo(line.get("quanta").asLong());
      List<Value> series =
          scan.schema().seriesColumns().stream()
              .map(column -> Fixtures.value(line.get("series").get(column.name())))
              .toList();
      assertThat(scan.series()).isEqualTo(series).hasSize(line.get("series").size());
      if (scan.range() != null) {
        assertThat(scan.schema().quantum().span(scan.range())).isLessThan(Quantum.STOCK_MAX_SPAN);
      }
    }
  }

  private static void assertRejected(RiakVersion version, String sql, int code, String message)
      throws SqlException {
    if (code == TOO_MANY_QUANTA) {
      Scan scan = Fixtures.scan(version, sql);
      assertThat(message).contains("(" + scan.schema().quantum().span(scan.range()) + ", max");
      return;
    }
    if (Set.of(NO_TABLE_TO_DESCRIBE, TABLE_EXISTS).contains(code) || sql.startsWith("EXPLAIN S")) {
      // Harmless, and up to the node.
      assertThat(Fixtures.parse(version, sql)).isNotInstanceOf(Statement.Select.class);
      Fixtures.check(version, sql);
      return;
    }
    SqlException thrown =
        catchThrowableOfType(SqlException.class, () -> Fixtures.check(version, sql));
    assertThat(thrown).as(sql).isNotNull();
    assertThat(thrown.riakCode()).as(sql).isEqualTo(code);
    assertThat(thrown.harmful()).as(sql).isEqualTo(code == SqlException.QUERY_BUFFER);
    assertThat(thrown.getMessage())
        .doesNotContain("gauge", "station", "weir", "nosuch", "timeout", "notfound");
    if (!message.matches(version == RiakVersion.TS_1_5 ? REWORDED : REWORDED + REWORDED_OF_3_0)) {
      assertThat(message).as(sql).startsWith(thrown.getMessage());
    }
  }

  @TestFactory
  Stream<DynamicTest> theDefaultZoneShiftsWhatItShiftedOnRiak() {
    return each(
        "timezones.jsonl",
        line -> {
          String sql = line.get("sql").asText();
          Scan scan = Fixtures.scan(sql, ZoneOffset.of(line.get("default_timezone").asText()));
          assertRange(scan, line);
          assertThat(scan.select().usesDefaultZone())
              .isEqualTo(!scan.range().equals(Fixtures.scan(sql).range()));
        });
  }

  @TestFactory
  Stream<DynamicTest> createTableAndDescribeGiveTheSameSchema() {
    return each(
        "tables.jsonl",
        line -> {
          TableSchema created =
              ((Statement.CreateTable) Fixtures.parse(line.get("ddl").asText())).schema();
          assertThat(created).isEqualTo(Fixtures.TABLES.get(line.get("table").asText()));
          assertThat(created.describe()).isEqualTo(Fixtures.described(line));
          assertThat(TableSchema.describeColumns().stream().map(column -> column.name()))
              .containsExactlyElementsOf(
                  line.get("describe").get("columns").valueStream().map(JsonNode::asText).toList());
        });
  }

  private static void assertRange(Scan scan, JsonNode line) {
    assertThat(scan.schema().name()).isEqualTo(line.get("table").asText());
    assertThat(String.valueOf(scan.exactFromMs())).isEqualTo(line.get("from_ms").asText());
    assertThat(String.valueOf(scan.exactToMs())).isEqualTo(line.get("to_ms").asText());
  }
}
