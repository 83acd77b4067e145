package levee.testbed.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyFormat;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.wire.Cells;

/** A table's rows and keys, as Riak's HTTP API spells them. */
record HttpRows(RiakVersion version, TableSchema schema) {
  private static final String ROWS = "],\"rows\":[";

  static String json(RiakVersion version, Result result) {
    Heading heading = Heading.of(result.columns());
    ReplyWriter writer = new ReplyWriter(new ReplyFormat.Json(version, heading));
    result.rows().forEach(row -> writer.add(heading, row.stream().map(Cells::toTerm).toList()));
    return writer.finish().toString(UTF_8) + writer.drain().toString(UTF_8);
  }

  /** One row: an object, or on 3.0 an array. */
  String json(List<Value> row) {
    if (version != RiakVersion.TS_1_5) {
      String result = json(version, new Result(schema.columns(), List.of(row)));
      return result.substring(
          result.indexOf(ROWS) + ROWS.length(), result.length() - "]}".length());
    }
    StringJoiner object = new StringJoiner(",", "{", "}");
    for (int i = 0; i < row.size(); i++) {
      String alone =
          json(version, new Result(List.of(schema.columns().get(i)), List.of(List.of(row.get(i)))));
      object.add(alone.replaceFirst("^\\{\"columns\":\\[(.*?)],\"rows\":\\[\\[(.*)]]}$", "$1:$2"));
    }
    return object.toString();
  }

  /** Throws {@link IllegalArgumentException} with Riak's words. */
  List<Value> row(JsonNode object) {
    for (KeyColumn key : schema.localKey()) {
      if (!object.has(key.column().name())) {
        throw new IllegalArgumentException(
            "Missing field \"%s\" for key in table \"%s\""
                .formatted(key.column().name(), schema.name()));
      }
    }
    return schema.columns().stream()
        .map(
            column ->
                object.hasNonNull(column.name())
                    ? value(column, object.get(column.name()).asText())
                    : Value.NULL)
        .toList();
  }

  /** Reads a path of names and values. */
  List<Value> key(List<String> path) {
    if (path.size() != 2 * schema.localKey().size()) {
      throw new IllegalArgumentException("Not all key-constituent fields given on URL");
    }
    return IntStream.range(0, path.size() / 2)
        .mapToObj(i -> value(schema.localKey().get(i).column(), path.get(2 * i + 1)))
        .toList();
  }

  String path(List<Value> key) {
    StringJoiner path = new StringJoiner("/");
    for (int i = 0; i < key.size(); i++) {
      String text =
          key.get(i) instanceof Value.Int number
              ? Long.toString(number.value())
              : ((Value.Bytes) key.get(i)).value().toStringUtf8();
      path.add(schema.localKey().get(i).column().name())
          .add(URLEncoder.encode(text, UTF_8).replace("+", "%20"));
    }
    return path.toString();
  }

  private static Value value(Column column, String text) {
    return switch (column.type()) {
      case VARCHAR -> Value.text(text);
      case BLOB -> new Value.Bytes(ByteString.copyFrom(Base64.getDecoder().decode(text)));
      case SINT64, TIMESTAMP -> new Value.Int(Long.parseLong(text));
      case DOUBLE -> new Value.Real(Double.parseDouble(text));
      case BOOLEAN -> new Value.Bool(Boolean.parseBoolean(text));
    };
  }
}
