package levee.proxy.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.proxy.query.JsonPuts;

/** Takes the body of a put over HTTP. Each row that is read must suit its table. */
public final class JsonPutTarget {
  private static final Collection<TableSchema> TABLES = Seeds.tables().values();

  private JsonPutTarget() {}

  static List<byte[]> seeds() {
    return TABLES.stream()
        .map(schema -> schema.columns().stream().map(JsonPutTarget::field).toList())
        .map(fields -> "[{%1$s},{%1$s}]".formatted(String.join(",", fields)).getBytes(UTF_8))
        .toList();
  }

  private static String field(Column column) {
    String value =
        switch (column.type()) {
          case VARCHAR, BLOB -> "\"YQ==\"";
          case SINT64, TIMESTAMP, DOUBLE -> "12";
          case BOOLEAN -> "true";
        };
    return "\"%s\":%s".formatted(column.name(), value);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    for (TableSchema schema : TABLES) {
      try {
        JsonPuts.forEachBatch(
            ByteString.copyFrom(input), schema, rows -> rows.forEach(row -> check(row, schema)));
      } catch (IOException expected) {
        // Its table's counts are then no longer trusted.
      }
    }
  }

  private static void check(List<Value> row, TableSchema schema) {
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      boolean suits =
          row.get(i) instanceof Value.Null
              ? schema.nullable().contains(column.name())
              : column.type().holds(row.get(i));
      Messages.same(suits, true, "a cell does not suit its column");
    }
  }
}
