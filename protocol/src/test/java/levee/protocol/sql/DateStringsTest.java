package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.time.ZoneOffset;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.SqlException.Harm;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real node makes of dates that the recorded statements do not cover. */
class DateStringsTest {
  private static Instant read(String date, boolean last) throws SqlException {
    return Instant.ofEpochMilli(
        DateStrings.toMs(
            RiakVersion.TS_1_5,
            ByteString.copyFromUtf8(date),
            last,
            ZoneOffset.UTC,
            SqlException.SYNTAX));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2017-10                    | 2017-10-01T00:00:00Z     | 2017-10-31T23:59:59.999Z
          2017-11                    | 2017-11-01T00:00:00Z     | 2018-11-30T23:59:59.999Z
          2017-12                    | 2017-12-01T00:00:00Z     | 2017-12-31T23:59:59.999Z
          2017-11-30                 | 2017-11-30T00:00:00Z     | 2017-11-30T23:59:59.999Z
          2016366                    | 2016-12-31T00:00:00Z     | 2016-12-31T23:59:59.999Z
          2016-060T23                | 2016-02-29T23:00:00Z     | 2016-02-29T23:59:59.999Z
          2017-03-14 09:00+00:30     | 2017-03-14T09:30:00Z     | 2017-03-14T09:30:59.999Z
          2017-03-14 09:00+15        | 2017-03-13T18:00:00Z     | 2017-03-13T18:00:59.999Z
          2017-12-31 24:30           | 2018-01-01T00:30:00Z     | 2018-01-01T00:30:59.999Z
          2017-03-14 25:61:60        | 2017-03-15T02:02:00Z     | 2017-03-15T02:02:00Z
          2017-03-14 09,5            | 2017-03-14T09:30:00Z     | 2017-03-14T09:30:00Z
          2017-03-14 09:26:53.9995   | 2017-03-14T09:26:54Z     | 2017-03-14T09:26:54Z
          """)
  void aDateHasRiaksFirstAndLastMillisecond(String date, Instant first, Instant last)
      throws SqlException {
    assertThat(read(date, false)).isEqualTo(first);
    assertThat(read(date, true)).isEqualTo(last);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          04:59+15                   | false | NONE
          04:59+15                   | true  | CONNECTION
          2017-02-30 23:00           | false | NONE
          2017-02-30 24:00           | false | CONNECTION
          2017-02-30 23:59:60        | false | CONNECTION
          2016-000T24.5              | false | CONNECTION
          0000-01-01 00:00+01        | false | CONNECTION
          2017-03-14 09:00+15:30     | false | NONE
          2017-03-14 09:00+01:60     | false | NONE
          2017-03-14 09:00+          | false | NONE
          2017-W11                   | false | CONNECTION
          2017-W11 09:00             | false | NONE
          ''                         | false | NONE
          """)
  void aBadDateIsToldFromOneThatCrashes(String date, boolean last, Harm harm) {
    assertThat(catchThrowableOfType(SqlException.class, () -> read(date, last)).harm())
        .isEqualTo(harm);
  }
}
