package levee.protocol.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** The tables and statements recorded on a real node, and the guard's way through a statement. */
final class Fixtures {
  static final Map<String, TableSchema> TABLES =
      lines("tables.jsonl").stream()
          .map(t -> TableSchema.fromDescribe(t.get("table").asText(), described(t)))
          .collect(Collectors.toUnmodifiableMap(TableSchema::name, schema -> schema));

  /** A day of one station of the table gauge. */
  static final String DAY = "station = 'weir' AND time >= 1489449600000 AND time < 1489536000000";

  private Fixtures() {}

  /** Expands {day}, and ~ for the usual start of a SELECT. */
  private static String expanded(String sql) {
    return (sql.startsWith("~") ? "SELECT * FROM gauge WHERE " + sql.substring(1) : sql)
        .replace("{day}", DAY);
  }

  static List<JsonNode> lines(String file) {
    try (var lines =
        new ObjectMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(Path.of("../fixtures", file).toFile())) {
      return lines.readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<List<Value>> described(JsonNode table) {
    List<List<Value>> rows = new ArrayList<>();
    for (JsonNode row : table.get("describe").get("rows")) {
      List<Value> cells = new ArrayList<>();
      row.forEach(cell -> cells.add(value(cell)));
      rows.add(cells);
    }
    return rows;
  }

  static Value value(JsonNode json) {
    if (json.isIntegralNumber()) {
      return Value.integer(json.bigIntegerValue());
    }
    return switch (json.getNodeType()) {
      case NUMBER -> new Value.Real(json.asDouble());
      case BOOLEAN -> new Value.Bool(json.asBoolean());
      case STRING -> Value.text(json.asText());
      case OBJECT -> new Value.Bytes(ByteString.fromHex(json.get("hex").asText()));
      default -> Value.NULL;
    };
  }

  static Statement parse(String sql) throws SqlException {
    return parse(RiakVersion.TS_1_5, sql);
  }

  static Statement parse(RiakVersion version, String sql) throws SqlException {
    return SqlParser.parse(version, ByteString.copyFromUtf8(expanded(sql)));
  }

  static Scan scan(String sql) throws SqlException {
    return scan(sql, ZoneOffset.UTC);
  }

  static Scan scan(String sql, ZoneOffset zone) throws SqlException {
    return scan(RiakVersion.TS_1_5, sql, zone);
  }

  static Scan scan(RiakVersion version, String sql) throws SqlException {
    return scan(version, sql, ZoneOffset.UTC);
  }

  private static Scan scan(RiakVersion version, String sql, ZoneOffset zone) throws SqlException {
    Statement.Select select = (Statement.Select) parse(version, sql);
    return ScanReader.read(select, schema(select.table()), zone, null);
  }

  /** Throws whatever any step finds wrong with a statement of any kind. */
  static void check(String sql) throws SqlException {
    check(RiakVersion.TS_1_5, sql);
  }

  static void check(RiakVersion version, String sql) throws SqlException {
    Statement statement = parse(version, sql);
    if (statement instanceof Statement.Select select) {
      ScanReader.read(select, schema(select.table()), ZoneOffset.UTC, null);
    } else if (statement instanceof Statement.Explain explain) {
      ScanReader.check(explain, schema(explain.select().table()), ZoneOffset.UTC);
    } else if (statement instanceof Statement.Insert insert) {
      WriteReader.rows(insert, schema(insert.table()), ZoneOffset.UTC);
    } else if (statement instanceof Statement.Delete delete) {
      WriteReader.key(delete, schema(delete.table()), ZoneOffset.UTC);
    } else if (statement instanceof Statement.Other other) {
      throw SqlException.rejected(other.riakCode(), other.reason());
    }
  }

  private static TableSchema schema(String table) throws SqlException {
    if (!TABLES.containsKey(table)) {
      throw SqlException.rejected(SqlException.NO_SUCH_TABLE, "no such table");
    }
    return TABLES.get(table);
  }
}
