package levee.testbed.rivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvReadingsTest {
  private static final String PLAIN =
      "station,time_ms,flow,note\n007,1489449600000,3.5,\"A,e\"\n007,1489453200000,,P\n";
  private static final List<List<Value>> ROWS =
      List.of(
          List.of(
              Value.text("007"),
              new Value.Int(1489449600000L),
              new Value.Real(3.5),
              Value.text("A,e")),
          List.of(Value.text("007"), new Value.Int(1489453200000L), Value.NULL, Value.text("P")));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        PLAIN,
        "\ufeffStation;Time;Flow;Note\r\n007;2017-03-14;3,5;A,e\r\n;;;\r\n007;2017-03-14 01:00;NA;P",
        "Gauges\n\nflow\ttime\tsite_no\tnote\n3.50\t2017-03-14T01:00:00+01:00\t007\tA,e\n\t2017-03-14T01:00:00Z\t007\tP\n",
        "station , time , flow , note,\n007 , 1489449600000 , 35e-1 , \"A,e\",\n# late\n007,1489453200000.0,,P\n"
      })
  void readsTheSameRowsHoweverTheFileWasSaved(String text) throws IOException {
    Readings readings = read(text);
    assertThat(readings.rows()).isEqualTo(ROWS);
    assertThat(readings.createTable("t", 7))
        .contains("NOT NULL, flow DOUBLE, note VARCHAR, PRIMARY");
    assertThat(readings.stations())
        .containsExactly(new Station("007", 2, new TimeRange(1489449600000L, 1489453200000L)));
  }

  @Test
  void readsGzip() throws IOException {
    Path file = folder.resolve("readings.csv.gz");
    try (var out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(PLAIN.getBytes(UTF_8));
    }
    assertThat(new CsvReadings(file).rows()).isEqualTo(ROWS);
  }

  @Test
  void takesTypesFromAllCellsAndNotTheFirst() throws IOException {
    assertThat(
            read("station,date,a,b,c,d (m)\nx,2017-01-01,1,1,true,01\nx,2017-01-02,2,2.5,FALSE,02")
                .createTable("t", 1))
        .contains("a SINT64, b DOUBLE, c BOOLEAN, d_m VARCHAR");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          station,time/x,01.02.2024                     | line 2: '01.02.2024' is not a time
          station,time/x,1489449600                     | '1489449600' is not a time
          station,time/x,1.48945E+12                    | is not a time
          station,time/,2017-01-01                      | line 2: the station is empty
          station,time,v/x,2017-01-01,3,5               | line 2: more cells
          station;time;v/x;2017-01-01;1,234             | '1,234' in column v is not a plain number
          station,time,v/x,2017-01-01,1/x,2017-01-02,2/x,2017-01-03,Ice | line 4: 'Ice' in column v
          station,time,v,V/x,2017-01-01,1,2             | two columns named v
          station,time                                  | no readings
          x,2017-01-01                                  | no header
          """)
  void namesTheCauseInsteadOfGuessing(String lines, String message) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n'))).hasMessageContaining(message);
  }

  private Readings read(String text) throws IOException {
    return new CsvReadings(Files.writeString(folder.resolve("readings.csv"), text));
  }
}
