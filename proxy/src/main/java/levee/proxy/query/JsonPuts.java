package levee.proxy.query;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import levee.protocol.schema.Column;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** Reads the rows of a put over HTTP: one JSON object by column name, or an array of them. */
public final class JsonPuts {
  private static final int BATCH_ROWS = 512;

  /** Of two fields with one name Riak takes the first, and Jackson the last. */
  private static final ObjectReader ROWS =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build()
          .readerFor(JsonNode.class);

  private JsonPuts() {}

  /**
   * Gives a few rows at a time, with their cells in the table's order.
   *
   * @throws IOException at the first row that is not JSON, or that does not suit the table
   */
  public static void forEachBatch(
      ByteString body, TableSchema schema, Consumer<List<List<Value>>> taker) throws IOException {
    try (MappingIterator<JsonNode> objects = ROWS.readValues(body.newInput())) {
      while (objects.hasNextValue()) {
        List<List<Value>> batch = new ArrayList<>();
        while (batch.size() < BATCH_ROWS && objects.hasNextValue()) {
          batch.add(row(objects.nextValue(), schema));
        }
        taker.accept(batch);
      }
    }
  }

  private static List<Value> row(JsonNode object, TableSchema schema) throws IOException {
    List<Value> row = new ArrayList<>();
    for (Column column : schema.columns()) {
      boolean absent =
          !object.hasNonNull(column.name()) && schema.nullable().contains(column.name());
      row.add(absent ? Value.NULL : value(object.path(column.name()), column));
    }
    return row;
  }

  private static Value value(JsonNode cell, Column column) throws IOException {
    Value value =
        switch (column.type()) {
          case VARCHAR -> cell.isTextual() ? Value.text(cell.textValue()) : null;
          case BLOB ->
              cell.isTextual() ? new Value.Bytes(ByteString.copyFrom(cell.binaryValue())) : null;
          case SINT64, TIMESTAMP ->
              cell.isIntegralNumber() ? Value.integer(cell.bigIntegerValue()) : null;
          case DOUBLE -> cell.isNumber() ? new Value.Real(cell.doubleValue()) : null;
          case BOOLEAN -> cell.isBoolean() ? new Value.Bool(cell.booleanValue()) : null;
        };
    if (value == null) {
      throw new IOException("a row has no " + column.type() + " for " + column.name());
    }
    return value;
  }
}
