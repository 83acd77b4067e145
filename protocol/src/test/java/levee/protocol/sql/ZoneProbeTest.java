package levee.protocol.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.ZoneOffset;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;

class ZoneProbeTest {
  private static List<List<Value>> plan(String key, String filter) {
    Value no = new Value.Bool(false);
    Value node = Value.text("riak@127.0.0.1/3");
    return List.of(
        List.of(
            new Value.Int(1), node, Value.text(key), no, Value.text(key), no, Value.text(filter)));
  }

  @Test
  void theProbeIsAnExplainThatRiakAnswersForEveryTable() throws SqlException {
    for (TableSchema schema : Fixtures.TABLES.values()) {
      var probe =
          (Statement.Explain)
              SqlParser.parse(RiakVersion.TS_1_5, ZoneProbe.statement(schema).orElseThrow());
      ScanReader.check(probe, schema, ZoneOffset.UTC);
      assertThat(probe.usesDefaultZone()).isTrue();
    }
  }

  @Test
  void aTableWithNoTimestampCannotBeProbed() throws SqlException {
    var table =
        (Statement.CreateTable)
            Fixtures.parse("CREATE TABLE t (a BLOB NOT NULL, PRIMARY KEY ((a), a))");
    assertThat(ZoneProbe.statement(table.schema())).isEmpty();
  }

  @Test
  void theZoneIsReadFromTheStartKeyOrTheFilter() {
    assertThat(ZoneProbe.zone(plan("run = 1, time = 1489473000000", "")))
        .isEqualTo(ZoneOffset.of("+05:30"));
    assertThat(ZoneProbe.zone(plan("site = 'levee'", "(time = 1489521600000)")))
        .isEqualTo(ZoneOffset.of("-08:00"));
  }

  @Test
  void anotherAnswerIsNotTakenForUtc() {
    assertThatIllegalArgumentException().isThrownBy(() -> ZoneProbe.zone(List.of()));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ZoneProbe.zone(plan("time = 1000000000000", "")));
  }
}
