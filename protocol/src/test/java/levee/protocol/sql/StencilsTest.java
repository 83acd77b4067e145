package levee.protocol.sql;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.schema.TableSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StencilsTest {
  private static final String PLAIN =
      "SELECT * FROM gauge WHERE station = 'a' AND time > 1 AND time < 9";

  private static final Pattern LITERAL = Pattern.compile("'[^']*'|\\b\\d+\\b");
  private static final List<String> STRINGS =
      List.of(
          "''",
          "'lock'",
          "'it''s'",
          "'a\"\"b'",
          "'a\nb'",
          "'*/'",
          "'--'",
          "'2017-03-14 10:00'",
          "'é'");
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "1",
          "2",
          "007",
          "-3",
          "1.5",
          "1e3",
          "2s",
          "0x10",
          "1489449600000",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808");

  private final Stencils stencils = new Stencils(SqlLimits.DEFAULT);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          * FROM gauge WHERE station = 'a' AND time > 1 AND time < 9     | * FROM gauge WHERE station = 'weir' AND time > 20 AND time < 22
          * FROM gauge WHERE (time<=9 AND time>=1) AND station='a';     | * FROM gauge WHERE (time<=7 AND time>=7) AND station='';
          * FROM gauge WHERE station = 'a' AND time = 5                  | * FROM gauge WHERE station = 'b' AND time = 1489449600000
          MAX(reading) FROM probe WHERE id = 1 AND at >= 1 AND at < 9    | MAX(reading) FROM probe WHERE id = 40 AND at >= 0 AND at < 90
          * FROM ticks WHERE time > 1 AND time < 9 ORDER BY price LIMIT 3 | * FROM ticks WHERE time > 2 AND time < 4 ORDER BY price LIMIT 3
          * FROM visits WHERE site = 'a'                                 | * FROM visits WHERE site = 'Ünï'
          * FROM meter WHERE device = 'd' AND ts = 1 AND region = 'r'    | * FROM meter WHERE device = 'x' AND ts = 2 AND region = 'y'
          """)
  void readsAStatementThatDiffersOnlyInItsSeriesAndBounds(String first, String next)
      throws SqlException {
    learn("SELECT " + first);
    assertThat(read("SELECT " + next)).isEqualTo(withoutWhere(Fixtures.scan("SELECT " + next)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "station = 'a' AND time > 8 AND time < 9",
        "station = 'a' AND time > 9 AND time < 1",
        "station = 'a' AND time > 1 AND time < 9999999999999999999",
        "station = 'a''b' AND time > 1 AND time < 9",
        "station = 'a\"\"b' AND time > 1 AND time < 9",
        "station = 'a\nb' AND time > 1 AND time < 9",
        "station = 'a' AND time > 1 AND time < 9 9",
        "station = 'a' AND time > 1 AND time < 9d",
        "station = 'a' AND time >  AND time < 9",
        "station = 'a' AND time > 1 AND time < ",
        "station = 'a"
      })
  void leavesWhatIsNotPlainOrNotValidToTheParser(String where) throws SqlException {
    learn(PLAIN);
    assertThat(read("SELECT * FROM gauge WHERE " + where)).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* FROM gauge WHERE station = 'a' AND station = 'a' AND time > 1 AND time < 9",
        "* FROM gauge WHERE station = 'a' AND time > 1 AND time < 9 AND samples = 3",
        "* FROM gauge WHERE station = 'a' AND time > 1 AND time < 9 d",
        "* FROM gauge WHERE station = 'a' AND 1 < time AND time < 9",
        "* FROM gauge WHERE station = 'a' AND time > '2016' AND time < '2018'",
        "* FROM gauge WHERE station = 0x61 AND time > 1 AND time < 9",
        "* /* all */ FROM gauge WHERE station = 'a' AND time > 1 AND time < 9",
        "99999999999999999999 FROM gauge WHERE station = 'a' AND time > 1 AND time < 9"
      })
  void keepsNoFormInWhichAValueCouldMeanMore(String rest) throws SqlException {
    learn("SELECT " + rest);
    assertThat(read("SELECT " + rest)).isNull();
  }

  @Test
  void keepsSeveralFormsThatStartAlike() throws SqlException {
    List<String> forms = List.of(PLAIN, PLAIN.replace(">", ">="), PLAIN + " LIMIT 3");
    for (String sql : forms) {
      learn(sql);
    }
    learn(PLAIN.replace("> 1", "> '2016'").replace("< 9", "< '2018'"));
    for (String sql : forms) {
      assertThat(read(sql)).isEqualTo(withoutWhere(Fixtures.scan(sql)));
    }
  }

  @Test
  void aValueCannotTakeAStatementPastTheLimitOnSize() throws SqlException {
    var tight = new Stencils(new SqlLimits(PLAIN.length() + 1, 10, 10));
    tight.learn(copyFromUtf8(PLAIN), Fixtures.scan(PLAIN));
    assertThat(tight.read(copyFromUtf8(PLAIN + "0"))).isNotNull();
    assertThat(tight.read(copyFromUtf8(PLAIN + "00"))).isNull();
  }

  @Test
  void aTableWithANewSchemaGetsANewStencil() throws SqlException {
    learn(PLAIN);
    String ddl =
        "CREATE TABLE gauge (station BLOB NOT NULL, time TIMESTAMP NOT NULL,"
            + " PRIMARY KEY ((station, QUANTUM(time, 1, 'h')), station, time))";
    TableSchema rebuilt = ((Statement.CreateTable) Fixtures.parse(ddl)).schema();
    var select = (Statement.Select) Fixtures.parse(PLAIN);
    stencils.learn(copyFromUtf8(PLAIN), ScanReader.read(select, rebuilt, ZoneOffset.UTC, null));
    assertThat(read(PLAIN).schema()).isSameAs(rebuilt);
  }

  @Test
  void agreesWithTheParserOnEveryRecordedFormWithOtherValues() throws SqlException {
    var random = new Random(1);
    int read = 0;
    for (JsonNode line : Fixtures.lines("statements.jsonl")) {
      String sql = line.get("sql").asText();
      Stencil stencil = stencil(sql);
      for (int i = 0; stencil != null && i < 200; i++) {
        String other = LITERAL.matcher(sql).replaceAll(found -> other(found.group(), random));
        Scan scan = stencil.fill(copyFromUtf8(other));
        if (scan != null) {
          assertThat(scan).as(other).isEqualTo(withoutWhere(Fixtures.scan(other)));
          read++;
        }
      }
    }
    assertThat(read).isGreaterThan(1000);
  }

  private static Stencil stencil(String sql) {
    try {
      return Fixtures.parse(sql) instanceof Statement.Select
          ? Stencil.cut(copyFromUtf8(sql), Fixtures.scan(sql))
          : null;
    } catch (SqlException refused) {
      return null;
    }
  }

  private static String other(String literal, Random random) {
    List<String> others = literal.startsWith("'") ? STRINGS : NUMBERS;
    return Matcher.quoteReplacement(
        random.nextBoolean() ? literal : others.get(random.nextInt(others.size())));
  }

  private void learn(String sql) throws SqlException {
    stencils.learn(copyFromUtf8(sql), Fixtures.scan(sql));
  }

  private Scan read(String sql) {
    return stencils.read(copyFromUtf8(sql));
  }

  private static Scan withoutWhere(Scan scan) {
    Statement.Select s = scan.select();
    var select =
        new Statement.Select(
            s.table(), s.columns(), null, s.groupBy(), s.orderBy(), s.limit(), s.offset());
    return new Scan(
        scan.schema(),
        scan.series(),
        scan.range(),
        scan.wideRange(),
        scan.filters(),
        scan.shape(),
        select);
  }
}
