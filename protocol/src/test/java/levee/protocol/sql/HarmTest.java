package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import levee.protocol.sql.SqlException.Harm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements by what they do to a real node, each kind beside its nearest harmless neighbours. */
class HarmTest {
  private static Harm harm(String sql) {
    SqlException thrown = catchThrowableOfType(SqlException.class, () -> Fixtures.check(sql));
    assertThat(thrown).isNotNull();
    assertThat(thrown.getMessage()).doesNotContain("gauge", "nosuch", "timeout", "notfound");
    return thrown.harm();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND 1 = 1",
        "~NOT ok = true OR NOT ok = true",
        "~{day} oops 0xabc",
        "~{day} AND level = 'x' AND time != '2017-W11'",
        "~station = 'weir' AND time >= -36h AND time < 0",
        "SELECT SUM(nosuch) FROM gauge WHERE {day}",
        "SELECT nosuch + 1 FROM gauge WHERE {day}",
        "SELECT SUM(MAX(level)) FROM gauge WHERE {day}",
        "SELECT SUM((level + 1) * 2) FROM gauge WHERE {day}",
        "SELECT -(level + 1) FROM gauge WHERE {day}",
        "SELECT varchar FROM gauge WHERE {day}",
        "SELECT 1 + MAX(level, level) FROM gauge WHERE {day}",
        "EXPLAIN SELECT nosuch FROM gauge WHERE {day}",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND note = 1",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND raw = 1.5",
        "EXPLAIN SELECT * FROM gauge WHERE station = 'a' AND time > 1.5 AND time < 9",
        "INSERT INTO gauge VALUES ('a', '2017-W11')",
        "INSERT INTO gauge VALUES (0xabc, 1)",
        "INSERT INTO \"\" VALUES (1)",
        "INSERT INTO ticks (time, time, price) VALUES (1, 1, 1.0, 2)",
        "DELETE FROM gauge WHERE station = 'a' AND time = 1.5",
        "DELETE FROM gauge WHERE station = note AND time = 1",
        "DELETE FROM gauge WHERE 1 = 1",
        "CREATE TABLE t (t TIMESTAMP NOT NULL, PRIMARY KEY ((QUANTUM(t, 1)), t))",
        "CREATE TABLE t (a BLOB NOT NULL, PRIMARY KEY ((a), a, b DESC))"
      })
  void dropsTheConnection(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.CONNECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND (note IS NULL AND ok = true)",
        "SELECT MAX() FROM gauge WHERE {day} AND (note IS NULL AND ok = true)",
        "~{day} LIMIT 5 OFFSET -1",
        "~{day} ORDER BY \"*\"",
        "~{day} AND samples < 9223372036854775808",
        "~{day} AND time != -5",
        "SELECT level * 2 FROM gauge WHERE {day} ORDER BY level",
        "SELECT COUNT(*) FROM gauge WHERE {day} GROUP BY nosuch",
        "SELECT *, COUNT(*) FROM gauge WHERE {day}",
        "SELECT level / COUNT(*) FROM gauge WHERE {day}",
        "SELECT 1, 2, level / AVG(level) FROM gauge WHERE {day}",
        "SELECT level / COUNT(*), 2, 3 FROM gauge WHERE {day}",
        "SELECT -note FROM gauge WHERE {day}"
      })
  void endangersTheNode(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.NODE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND (note IS NULL OR level IS NULL)",
        "~station = 'weir' AND time = 5 AND note IS NULL",
        "~{day} AND level > - 5.0",
        "~{day} AND level > 1e400",
        "~{day} AND level > .5e1",
        "~{day} --5",
        "~{day} AND (ok = true OR level = 1.0) AND (samples = 1 OR level = 2.0)",
        "~{day} ORDER BY time, time",
        "SELECT samples/10/2 FROM gauge WHERE {day}",
        "SELECT time + 1 FROM gauge WHERE {day}",
        "SELECT SUM(note) FROM gauge WHERE {day}",
        "SELECT SUM(*) FROM gauge WHERE {day}",
        "SELECT COUNT(*) FROM gauge GROUP BY note",
        "INSERT INTO gauge (nosuch) VALUES (1)",
        "INSERT INTO gauge VALUES ('a', 1, level)",
        "INSERT INTO gauge VALUES ()",
        "INSERT INTO ticks VALUES (1, 1.0, 'a', 2)",
        "DELETE FROM gauge WHERE station = 'a'",
        "DELETE FROM gauge WHERE station = 'a' AND time = 1 AND ok = true"
      })
  void isMerelyRejected(String sql) {
    assertThat(harm(sql)).isEqualTo(Harm.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~{day} AND ok = true AND note IS NULL",
        "~{day} -- 5",
        "~(ok = true OR level = 1.0) AND (samples = 1 OR level = 2.0) AND {day}",
        "~{day} AND raw = 0x",
        "~{day} AND time != 18446744073709551615",
        "~station = 'weir' AND time >= -36h AND time <= 0",
        "SELECT SUM(2 * (level + 1)) FROM gauge WHERE {day}",
        "SELECT 1, 2, level / COUNT(*) FROM gauge WHERE {day}",
        "SELECT level, -COUNT(\"*\") FROM gauge WHERE {day}",
        "EXPLAIN SELECT * FROM gauge WHERE {day} AND level > 3 AND samples IS NULL",
        "EXPLAIN SELECT level FROM gauge WHERE {day} ORDER BY time LIMIT 5 OFFSET -1",
        "INSERT INTO ticks (price, time) VALUES (1.0, 1, 'a', 'dropped')",
        "DELETE FROM gauge WHERE station = 1 AND time = '2017'"
      })
  void runs(String sql) {
    assertThatCode(() -> Fixtures.check(sql)).doesNotThrowAnyException();
  }

  @Test
  void protobufCannotCarryAWideLiteral() throws SqlException {
    assertThat(Fixtures.parse("SELECT -(9223372036854775809) FROM t").crashesProtobuf()).isTrue();
    assertThat(Fixtures.parse("SELECT 9223372036854775807 FROM t").crashesProtobuf()).isFalse();
  }
}
