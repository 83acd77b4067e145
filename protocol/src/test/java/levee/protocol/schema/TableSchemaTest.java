package levee.protocol.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableSchemaTest {
  private static List<Value> keyRow(String name, String type, long position) {
    Value at = new Value.Int(position);
    Value none = Value.NULL;
    return List.of(
        Value.text(name), Value.text(type), new Value.Bool(false), at, at, none, none, none);
  }

  @Test
  void keysAreInTheKeysOrderAndNotTheColumns() {
    TableSchema schema =
        TableSchema.fromDescribe("t", List.of(keyRow("b", "blob", 2), keyRow("a", "sint64", 1)));
    assertThat(schema.seriesColumns()).extracting(Column::name).containsExactly("a", "b");
    assertThat(schema.indexOf("a")).isEqualTo(1);
    assertThat(schema.column("A")).isNull();
  }

  @Test
  void anAnswerThatDescribesNoTableIsRefusedWithTheReason() {
    List<Value> badUnit = new ArrayList<>(keyRow("a", "timestamp", 1));
    badUnit.set(5, new Value.Int(1));
    badUnit.set(6, Value.text("y"));
    assertRefused(List.of(), "no primary key");
    assertRefused(List.of(List.of(Value.text("a"))), "1 cells, not 8");
    assertRefused(List.of(keyRow("a", "decimal", 1)), "unknown Type decimal");
    assertRefused(List.of(badUnit), "not a quantum: 1y");
  }

  private static void assertRefused(List<List<Value>> rows, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TableSchema.fromDescribe("t", rows))
        .withMessageContaining(reason);
  }
}
