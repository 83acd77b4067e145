package levee.proxy.query;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Value;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonPutsTest {
  private static final ByteString TABLE =
      ByteString.copyFromUtf8(
          "CREATE TABLE t (s VARCHAR NOT NULL, b BLOB NOT NULL, time TIMESTAMP NOT NULL, x DOUBLE,"
              + " PRIMARY KEY ((s, b, QUANTUM(time, 1, 'd')), s, b, time))");

  private static List<List<Value>> read(String json) throws IOException, SqlException {
    var create = (Statement.CreateTable) SqlParser.parse(TS_3_0, TABLE);
    List<List<Value>> rows = new ArrayList<>();
    JsonPuts.forEachBatch(
        ByteString.copyFromUtf8(json.replace('\'', '"')), create.schema(), rows::addAll);
    return rows;
  }

  @Test
  void aRowIsReadByNameAloneOrInAnArray() throws Exception {
    String row = "{'time':5,'other':[1],'b':'YQ==','s':'d\\u00e9bit é'}";
    List<Value> cells =
        List.of(Value.text("débit é"), Value.text("a"), new Value.Int(5), Value.NULL);
    assertThat(read(row)).containsExactly(cells);
    assertThat(read("[" + (row + ",").repeat(1024) + row + "]")).hasSize(1025).containsOnly(cells);
    assertThat(read(" [ ] ")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'s':'a','s':'b','b':'','time':5}",
        "{'s':'a','b':'','time':null}",
        "{'s':'a','b':'','time':5.5}",
        "{'s':1,'b':'','time':5}",
        "{'s':'a','b':'!','time':5}",
        "[{'s':'a','b':'','time':5},7]",
        "[{'s':'a','b':'','time':5}"
      })
  void aRowWhoseKeyIsInDoubtIsNotGuessedAt(String json) {
    assertThatIOException().isThrownBy(() -> read(json));
  }
}
