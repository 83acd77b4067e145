package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;

class WriteReaderTest {
  private static final ZoneOffset ZONE = ZoneOffset.ofHours(1);

  private static List<List<Value>> ticks(String rest) throws SqlException {
    var insert = (Statement.Insert) Fixtures.parse("INSERT INTO ticks " + rest);
    return WriteReader.rows(insert, Fixtures.TABLES.get("ticks"), ZONE);
  }

  @Test
  void rowsArePaddedAndTheirDatesRead() throws SqlException {
    assertThat(ticks("VALUES (5, NULL, '2017'), ('1970-01-01 02', 1.5)"))
        .containsExactly(
            List.of(new Value.Int(5), Value.NULL, Value.text("2017")),
            List.of(new Value.Int(3_600_000), new Value.Real(1.5), Value.NULL));
  }

  @Test
  void valuesPastTheNamedColumnsFillTheOthersInOrder() throws SqlException {
    assertThat(ticks("(symbol) VALUES ('a', 5, 1.5)"))
        .containsExactly(List.of(new Value.Int(5), new Value.Real(1.5), Value.text("a")));
  }

  @Test
  void aLongInsertIsReadInBatchesWithItsKeysNormalised() throws SqlException {
    String sql =
        "INSERT INTO ticks (symbol) VALUES "
            + "('e\u0301', '1970-01-01 02'),".repeat(9999)
            + "('a', 7);";
    List<List<Value>> rows = new ArrayList<>();
    LongInserts.forEachBatch(
        RiakVersion.TS_3_0,
        ByteString.copyFromUtf8(sql),
        Fixtures.TABLES.get("ticks"),
        ZONE,
        batch -> {
          assertThat(batch).hasSizeLessThan(1000);
          rows.addAll(batch);
        });
    assertThat(rows)
        .hasSize(10_000)
        .startsWith(List.of(new Value.Int(3_600_000), Value.NULL, Value.text("\u00e9")))
        .endsWith(List.of(new Value.Int(7), Value.NULL, Value.text("a")));
  }

  @Test
  void theFirstBadRowIsNamed() {
    assertThatThrownBy(() -> ticks("VALUES (1), (2, 3)"))
        .hasMessage("Invalid data found at row index(es) 2");
  }

  @Test
  void aDeleteGivesItsKeyInTheLocalKeysOrder() throws SqlException {
    var delete =
        (Statement.Delete)
            Fixtures.parse(
                "DELETE FROM events WHERE seq = 3 AND '1970-002' = happened AND host = 'a'");
    assertThat(WriteReader.key(delete, Fixtures.TABLES.get("events"), ZONE))
        .containsExactly(Value.text("a"), new Value.Int(86_400_000), new Value.Int(3));
  }
}
