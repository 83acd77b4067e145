package levee.proxy.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;

/** Inputs to start from, all recorded on a real node. */
final class Seeds {
  private static final Path FIXTURES = Path.of("../fixtures");

  private Seeds() {}

  static Map<String, TableSchema> tables() {
    return lines(FIXTURES.resolve("tables.jsonl"))
        .map(table -> create(table.get("ddl").asText()))
        .collect(Collectors.toMap(TableSchema::name, schema -> schema));
  }

  private static TableSchema create(String ddl) {
    try {
      return ((Statement.CreateTable)
              SqlParser.parse(RiakVersion.TS_1_5, ByteString.copyFromUtf8(ddl)))
          .schema();
    } catch (SqlException e) {
      throw new IllegalStateException(ddl, e);
    }
  }

  static List<byte[]> statements() {
    return Stream.concat(
            Stream.of("statements.jsonl", "statements-3.0.jsonl")
                .flatMap(file -> lines(FIXTURES.resolve(file)))
                .map(line -> line.get("sql").asText()),
            lines(FIXTURES.resolve("tables.jsonl")).map(line -> line.get("ddl").asText()))
        .map(sql -> sql.getBytes(UTF_8))
        .toList();
  }

  static List<byte[]> dates() {
    return statements().stream()
        .flatMap(
            sql -> Pattern.compile("'([ \\d][^']*)'").matcher(new String(sql, UTF_8)).results())
        .map(match -> match.group(1))
        .distinct()
        .map(date -> date.getBytes(UTF_8))
        .toList();
  }

  /** Whole frames, of both directions. */
  static List<byte[]> frames() {
    try (Stream<Path> files = Files.list(FIXTURES.resolve("conversations"))) {
      return files
          .sorted()
          .flatMap(Seeds::lines)
          .filter(line -> line.has("hex"))
          .map(line -> line.get("hex").asText())
          .distinct()
          .map(HexFormat.of()::parseHex)
          .filter(frame -> frame.length >= Frames.HEADER_BYTES)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The TTB frames or the others, less their first {@code skipped} bytes. */
  static List<byte[]> bodies(boolean ttb, int skipped) {
    return frames().stream()
        .filter(frame -> (frame[Frames.LENGTH_BYTES] == MessageCode.TTB) == ttb)
        .map(frame -> Arrays.copyOfRange(frame, skipped, frame.length))
        .toList();
  }

  private static Stream<JsonNode> lines(Path file) {
    try (var lines =
        new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(file.toFile())) {
      return lines.readAll().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
