package levee.protocol.sql;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import java.util.List;
import levee.protocol.sql.SqlException.Harm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What harms Riak TS 3.0, where that is not what harms 1.5.2, and what still does. */
class Riak3HarmTest {
  private static Harm harm(String sql) {
    return catchThrowableOfType(SqlException.class, () -> Fixtures.check(TS_3_0, sql)).harm();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND level > 1 / 0.0",
        "~{day} AND level > 1e308 * 10",
        "~{day} AND level > 1 + - 1",
        "~{day} AND level > 1 + MAX(1)",
        "~{day} AND samples > 1 + 1",
        "~{day} AND note = 1 + 1",
        "~{day} AND 1 / 0 = 1",
        "SELECT MEDIAN(level) FROM gauge",
        "SELECT MEDIAN(level) + 1 FROM gauge WHERE {day}",
        "SELECT MAX(MODE(level)) FROM gauge WHERE {day}",
        "SELECT time(MAX(time), 1h) FROM gauge WHERE {day}",
        "SELECT COUNT(now(1)) FROM gauge WHERE {day}",
        "SELECT PERCENTILE_DISC(level, 1 - 0.1 - 0.1) FROM gauge WHERE {day}",
        "EXPLAIN SELECT PERCENTILE_DISC(level, 0.1, 2) FROM gauge WHERE {day}",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND level + 1 > 0",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND note = - 1",
        "DELETE FROM gauge WHERE station = 'a' AND time = 1 + 1",
        "DELETE FROM latest WHERE sensor = 'a' AND time = true"
      })
  void dropsTheConnection(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.CONNECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND (note IS NULL AND ok = true)",
        "~{day} LIMIT -5",
        "~{day} LIMIT 5 OFFSET -1",
        "SELECT time FROM gauge WHERE {day} ORDER BY level",
        "SELECT *, COUNT(*) FROM gauge WHERE {day}",
        "SELECT level / COUNT(*) FROM gauge WHERE {day}",
        "SELECT -note FROM gauge WHERE {day}",
        "SELECT -\"*\" FROM gauge WHERE {day}",
        "SELECT time(time, 0) FROM gauge WHERE {day}",
        "SELECT MAX(time(time, 1 - 1)) FROM gauge WHERE {day}",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY time(time, 0)",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY time(level, 1h)"
      })
  void endangersTheNode(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.NODE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND level = 1 + level",
        "~{day} AND (samples) IN (1)",
        "~{day} AND samples IN (1h)",
        "~{day} AND samples IN (1, NULL)",
        "~{day} AND samples = 1 AND samples < 1",
        "SELECT SUM(nosuch) FROM gauge WHERE {day}",
        "SELECT MEDIAN(level, 0.5) FROM gauge WHERE {day}",
        "SELECT MEDIAN(level + 1) FROM gauge WHERE {day}",
        "SELECT MEDIAN(level) FROM gauge WHERE station = 'a' AND time = 1",
        "SELECT PERCENTILE_DISC(level, 1) FROM gauge WHERE {day}",
        "SELECT PERCENTILE_DISC(level, level) FROM gauge WHERE {day}",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY time(time, 2 * 1h)"
      })
  void isMerelyRejected(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND samples < 9223372036854775808",
        "~{day} AND time != -5",
        "~{day} AND samples IN (1), ('ignored')",
        "~{day} LIMIT 0 OFFSET 99",
        "SELECT 99999999999999999999 FROM gauge WHERE {day}",
        "SELECT time(now(), samples) FROM gauge WHERE {day}",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY time(samples, -5)",
        "EXPLAIN SELECT * FROM gauge WHERE station = 'a' AND time = now()",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND note = varchar",
        "DELETE FROM gauge WHERE station = 'a' AND time = true"
      })
  void runs(String sql) throws SqlException {
    Fixtures.check(TS_3_0, sql);
    assertThat(Fixtures.parse(TS_3_0, sql).crashesProtobuf()).isFalse();
  }

  @Test
  void noStatementThatIsNotUtf8ReachesTheLexer() throws SqlException {
    String rows = ", ('a', 1)".repeat(20_000);
    for (String start : List.of("", "SHOW TABLES -- ", "INSERT INTO t VALUES ('a', 1)" + rows)) {
      ByteString sql = ByteString.copyFromUtf8(start).concat(ByteString.fromHex("c3"));
      assertThat(
              catchThrowableOfType(SqlException.class, () -> SqlParser.parse(TS_3_0, sql)).harm())
          .isEqualTo(Harm.NODE);
      assertThat(SqlParser.parse(TS_1_5, sql)).isNotNull();
    }
  }

  @Test
  void arithmeticMayNotGrowWithoutBound() {
    String factor = "9".repeat(250);
    assertThat(harm("~{day} AND time != " + factor + " * " + factor)).isEqualTo(Harm.NODE);
  }

  @Test
  void endlessCombiningMarksAreRefusedButInAWrite() throws SqlException {
    for (String text : List.of("a" + "\u0301".repeat(300), "e\u0301".repeat(30_000))) {
      assertThat(harm("~{day} AND note = '" + text + "'")).isEqualTo(Harm.NODE);
      assertThat(Fixtures.parse(TS_3_0, "INSERT INTO t VALUES ('" + text + "')"))
          .isEqualTo(new Statement.Insert(TS_3_0, "t", List.of(), List.of()));
    }
  }
}
