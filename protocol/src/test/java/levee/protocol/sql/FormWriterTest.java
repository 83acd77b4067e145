package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormWriterTest {
  private static StatementForm form(String sql) {
    FormWriter writer = new FormWriter();
    var unused =
        catchThrowable(
            () ->
                SqlParser.parse(
                    RiakVersion.TS_1_5, ByteString.copyFromUtf8(sql), SqlLimits.DEFAULT, writer));
    return writer.form();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select count(*),a+1 from t where b='x' and c>=-5 limit 9; | SELECT COUNT(*), a + ? FROM t WHERE b = ? AND c >= ? LIMIT ?
          SELECT "a b" FROM "t" /* secret */ WHERE (c=true OR 1.5<d) | SELECT "a b" FROM t WHERE (c = ? OR ? < d)
          SELECT * FROM t WHERE a = 0x5ec0 AND b IS NULL -- secret  | SELECT * FROM t WHERE a = ? AND b IS NULL
          SELECT * FROM t WHERE a = "secret"                        | SELECT * FROM t WHERE a = ?
          SELECT * FROM t WHERE a = 'it's secret, isn't it'         | SELECT * FROM t WHERE a = ? ...
          SELECT * FROM t WHERE a = 'secret                         | SELECT * FROM t WHERE a = ...
          INSERT INTO t(a, b) VALUES ('x', secret), ('y', 2)        | INSERT INTO t (a, b) VALUES ...
          ` `                                                       | ``
          """)
  void leavesOutLiteralsCommentsAndAllThatFollowsAMistake(String sql, String text) {
    assertThat(form(sql).text()).isEqualTo(text);
  }

  @Test
  void theIdThatARuleNamesNeverChanges() {
    assertThat(form("SELECT * FROM t WHERE a = 1").id()).isEqualTo("43a1c1e4d003bdcf");
  }

  @Test
  void aLongFormIsCutButAllOfItDecidesItsId() {
    String start = "SELECT " + "a, ".repeat(400) + "a FROM ";

    assertThat(form(start + "t").text()).hasSizeLessThan(510).isEqualTo(form(start + "u").text());
    assertThat(form(start + "t").id()).isNotEqualTo(form(start + "u").id());
  }
}
