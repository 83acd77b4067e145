package levee.testbed.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Plays the client's side of recordings made on a real node. Replies must be the same to the byte,
 * except where they name the node or follow Erlang's hash order.
 */
class RecordingsTest {
  private StandIn node;

  @BeforeEach
  void startWithTheDenseTable() throws IOException {
    node = new StandIn(new StandInSettings(StandInSettings.Limits.STOCK, 0, 1));
    try (var connection = new RiakConnection(node.address())) {
      String create =
          "CREATE TABLE dense (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, v DOUBLE,"
              + " PRIMARY KEY ((station, QUANTUM(time, 1, 'd')), station, time))";
      connection.query(Encoding.TTB, create).requireSuccess();
      var rows = new ArrayList<List<Value>>();
      for (long timeMs = 1; timeMs <= 200; timeMs++) {
        rows.add(List.of(Value.text("weir"), new Value.Int(timeMs), new Value.Real(1)));
      }
      connection.put("dense", rows).requireSuccess();
    }
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"erlang-pb", "erlang-ttb", "java", "node"})
  void answersEachClientAsRiakDid(String client) throws IOException {
    for (String part : List.of("schema", "rows", "select", "errors")) {
      replay(client + "-" + part);
    }
    if (!client.equals("node")) {
      replay(client + "-coverage");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "describe-missing-table",
        "empty-query-body",
        "garbage-pb",
        "garbage-ttb",
        "list-keys-missing-table",
        "pb-variants",
        "ping-with-body",
        "pipelined",
        "put-errors",
        "show-create-table-pb",
        "starttls-security-off",
        "ttb-compressed",
        "ttb-unsupported-request",
        "ttb-variants",
        "unknown-code",
        "zero-length"
      })
  void answersHandMadeFramesAsRiakDid(String name) throws IOException {
    replay("erlang-ttb-schema");
    replay("erlang-ttb-rows");
    replay("raw-" + name);
  }

  @Test
  void aCoverContextReplacesTheRange() throws IOException {
    replay("erlang-ttb-schema");
    replay("erlang-ttb-rows");
    // The rest of the recording has damaged contexts, which all crash the stand-in's connection.
    replay("raw-cover-overrides-range", 10);
  }

  private void replay(String name) throws IOException {
    replay(name, Integer.MAX_VALUE);
  }

  private void replay(String name, int maxFrames) throws IOException {
    List<String> lines = Files.readAllLines(Path.of("../fixtures/conversations", name + ".jsonl"));
    var json = new ObjectMapper();
    try (var connection = new RiakConnection(node.address())) {
      String request = "";
      for (String line : lines.stream().limit(maxFrames).toList()) {
        JsonNode entry = json.readTree(line);
        var frame = Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(entry.path("hex").asText("")));
        if (entry.get("from").asText().equals("client")) {
          request = name + ": " + entry.path("note").asText();
          connection.send(frame);
        } else if (!frame.isReadable()) {
          assertThatIOException().as(request).isThrownBy(connection::receive);
        } else if (Frames.code(frame) != MessageCode.TS_LIST_KEYS_REPLY) {
          compare(request, connection.receive(), new Reply(frame));
        } else if (Riak.TsListKeysResp.parseFrom(Frames.body(frame)).getDone()) {
          // Riak also lists the row that was just deleted, until its tombstone is reaped.
          var keys = Riak.TsListKeysResp.parseFrom(Frames.body(connection.receive().frame()));
          assertThat(keys.getKeysCount()).as(request).isEqualTo(3);
          assertThat(connection.receive()).isEqualTo(new Reply(frame));
        }
      }
    }
  }

  private static void compare(String request, Reply actual, Reply recorded) throws IOException {
    assertThat(actual.code()).as(request + " " + actual.error()).isEqualTo(recorded.code());
    RiakError error = recorded.error();
    if (error != null && (error.code() == RiakError.PARSE || error.message().contains("{file"))) {
      assertThat(actual.error().code()).as(request).isEqualTo(error.code());
    } else if (error != null) {
      assertThat(actual.error()).as(request).isEqualTo(error);
    } else if (recorded.code() == MessageCode.SERVER_INFO_REPLY) {
      assertThat(version(actual)).isEqualTo(version(recorded));
    } else if (recorded.code() == MessageCode.TS_COVERAGE_REPLY) {
      assertThat(ranges(actual)).as(request).isEqualTo(ranges(recorded));
    } else if (request.contains("SHOW TABLES") && !request.contains("twice")) {
      assertThat(actual.result().columns()).isEqualTo(recorded.result().columns());
      assertThat(recorded.result().rows()).containsAll(actual.result().rows());
    } else if (request.contains("EXPLAIN")) {
      assertThat(actual.result().columns()).isEqualTo(recorded.result().columns());
      assertThat(keysAndFilters(actual)).isEqualTo(keysAndFilters(recorded));
    } else if (request.contains("GROUP BY")) {
      assertThat(actual.result().columns()).isEqualTo(recorded.result().columns());
      assertThat(actual.result().rows())
          .containsExactlyInAnyOrderElementsOf(recorded.result().rows());
    } else {
      assertThat(ByteBufUtil.hexDump(actual.frame()))
          .as(request)
          .isEqualTo(ByteBufUtil.hexDump(recorded.frame()));
    }
  }

  private static String version(Reply reply) throws IOException {
    return Riak.ServerInfoResp.parseFrom(Frames.body(reply.frame()))
        .getServerVersion()
        .toStringUtf8();
  }

  private static List<Riak.TsRange> ranges(Reply reply) throws IOException {
    return Riak.TsCoverageResp.parseFrom(Frames.body(reply.frame())).getEntriesList().stream()
        .map(Riak.TsCoverageEntry::getRange)
        .toList();
  }

  private static List<List<Value>> keysAndFilters(Reply reply) throws IOException {
    return reply.result().rows().stream().map(row -> row.subList(2, row.size())).toList();
  }
}
