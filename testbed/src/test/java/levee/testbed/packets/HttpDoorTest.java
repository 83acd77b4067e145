package levee.testbed.packets;

import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import javax.net.ServerSocketFactory;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.HttpSocket.Answer;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.Test;

/** Unmodified HTTP clients get a node's own replies, and the same guard as any other. */
class HttpDoorTest extends RigTest {
  private static List<JsonNode> recordings() throws IOException {
    return new ObjectMapper()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(Files.readAllBytes(Path.of("../fixtures/http.jsonl")))
        .readAll();
  }

  /** The node's HTTP port gives the recorded replies. SELECTs run on the stand-in's rows. */
  @Test
  void theRecordingsReplay() throws Exception {
    try (var node = new ScriptedHttpNode(ServerSocketFactory.getDefault())) {
      rig(1).startHttp("node_http_port", node.port(), "budget", "8GB");
      try (HttpSocket client = rig.connectHttp();
          HttpSocket standIn = rig.connectHttpDirectly()) {
        for (JsonNode recorded : recordings()) {
          replay(recorded, node, client, standIn);
        }
      }
    }
  }

  private void replay(
      JsonNode recorded, ScriptedHttpNode node, HttpSocket client, HttpSocket standIn)
      throws IOException {
    String method = recorded.get("method").asText();
    String path = recorded.get("path").asText();
    String body = recorded.get("body").asText("");
    String reply = recorded.get("reply").asText();
    int status = recorded.get("status").asInt();
    String[] headers =
        recorded.get("headers").properties().stream()
            .map(header -> header.getKey() + ": " + header.getValue().asText())
            .toArray(String[]::new);
    Answer simulated = standIn.ask(method, path, body, headers);
    if (path.contains("/keys")) {
      assertThat(simulated.text()).as(path).isEqualTo(reply);
    }
    node.seen.clear();
    node.script.clear();
    node.script.add(ScriptedHttpNode.reply(status, reply));

    Answer answer = client.ask(method, path, body, headers);

    assertThat(node.seen.stream().map(ScriptedHttpNode.Seen::body).toList())
        .isEqualTo(body.startsWith("SELECT ") ? List.of() : List.of(body));
    if (body.startsWith("SELECT ") && (status == 500 || status == 406)) {
      assertThat(answer.refused()).as(body).isTrue();
      assertThat(answer.status()).as(body).isIn(400, 406, 422);
      return;
    }
    assertThat(answer.status()).as(path + body).isEqualTo(status);
    if (body.contains("GROUP BY")) {
      assertThat(answer.text().split("[\\[\\],]+"))
          .containsExactlyInAnyOrder(reply.split("[\\[\\],]+"));
    } else {
      assertThat(answer.text())
          .isEqualTo(reply.replace("127.0.0.1:10018", Addresses.format(rig.httpAddress())));
    }
  }

  @Test
  void aQueryIsGuardedHoweverItsPathIsSpelt() throws Exception {
    rig(1).withRows(60_000).startHttp("budget", "40MB");
    try (HttpSocket client = rig.connectHttp()) {
      for (String path :
          List.of(
              "/ts/v1/query",
              "//ts//v1/query/",
              "/ts/v1/%71uery?x=1",
              "/ts/v1/query#x",
              "http://riak/ts/v1/query")) {
        Answer answer = client.ask("POST", path, select(60_000));
        assertThat(answer.text()).as(path).matches("levee: .* \\[id \\w+]");
        assertThat(answer.status()).as(answer.text()).isIn(422, 503);
        assertThat(answer.headers().containsKey("Retry-After")).isEqualTo(answer.status() == 503);
      }
    }
  }

  @Test
  void aSlicedResultIsTheWholeOneAndIsGzippedOnRequest() throws Exception {
    rig(1).withRows(60_000).startHttp("budget", "40MB", "oversized", "slice", "max_wait", "20s");
    try (HttpSocket client = rig.connectHttp();
        HttpSocket direct = rig.connectHttpDirectly()) {
      Answer zipped = client.query(select(60_000), "Accept-Encoding: gzip");
      assertThat(zipped.headers()).as(zipped.text()).containsEntry("Content-Encoding", "gzip");
      assertThat(ByteString.readFrom(new GZIPInputStream(zipped.body().newInput())))
          .isEqualTo(direct.query(select(60_000)).body());
    }
  }

  @Test
  void riaksOwnErrorsComeInTheirHttpForm() throws Exception {
    rig(1).withRows(1).startHttp("budget", "8GB");
    rig.on(
        visit -> visit.mentions("LEVEL"),
        visit ->
            visit.levee().send(Packets.error(RiakError.SUBMIT, "Divide by zero", Encoding.TTB)));
    try (HttpSocket client = rig.connectHttp()) {
      Answer answer = client.query(select(1).replace("*", "'LEVEL'"));
      assertThat(answer.status()).isEqualTo(500);
      assertThat(answer.text())
          .isEqualTo("Execution of select query failed on table \"flow\" (divide_by_zero)");
      assertThat(client.query(select(1), "Referer: http://elsewhere.example/").status())
          .isEqualTo(403);
      assertThat(
              client
                  .query(
                      select(1), "Referer: http://" + Addresses.format(rig.httpAddress()) + "/page")
                  .status())
          .isEqualTo(200);
    }
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws Exception {
    rig(1).withRows(1).startHttp("budget", "8GB", "scans.list_keys", "0");
    try (HttpSocket client = rig.connectHttp()) {
      client.send(
          (client.request("POST", "/ts/v1/query", select(1))
                  + client.request("GET", "/ts/v1/tables/flow/list_keys", "")
                  + client.request("GET", "/ping", ""))
              .repeat(20));
      for (int i = 0; i < 20; i++) {
        assertThat(client.read().text()).endsWith("[[\"a\",1489449600000,0.0]]}");
        assertThat(client.read().text()).contains("scans.list_keys");
        assertThat(client.read().text()).isEqualTo("OK");
      }
    }
  }

  @Test
  void requestsBeyondThoseThatAreReadAheadWaitTheirTurn() throws Exception {
    rig(1).startHttp("scans.list_keys", "0");
    try (HttpSocket client = rig.connectHttp()) {
      client.send(client.request("GET", "/ts/v1/tables/flow/list_keys", "").repeat(300));
      for (int i = 0; i < 300; i++) {
        assertThat(client.read().text()).contains("scans.list_keys");
      }
    }
  }

  @Test
  void largeBodiesStreamThroughInChunksAfterAContinue() throws Exception {
    rig(1).startHttp("limits.buffered_size", "1kB");
    String chunk = "x".repeat(0x10000);
    try (HttpSocket client = rig.connectHttp()) {
      client.send(
          "PUT /buckets/b/keys/k HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
      assertThat(client.read().status()).isEqualTo(100);
      client.send(("10000\r\n" + chunk + "\r\n").repeat(40) + "0\r\n\r\n");
      assertThat(client.read().status()).isEqualTo(204);
      assertThat(client.ask("GET", "/buckets/b/keys/k", "").body())
          .isEqualTo(ByteString.copyFromUtf8(chunk.repeat(40)));
      assertThat(client.query("SHOW TABLES" + " ".repeat(200_000)).text())
          .contains("limits.buffered_size");
    }
  }

  @Test
  void requestsPastALimitGetAnErrorThatNamesIt() throws Exception {
    rig(1).startHttp("limits.frame_size", "1kB");
    assertClosing("GET /" + "x".repeat(9000) + " HTTP/1.1\r\n\r\n", 414, "the request line");
    assertClosing(
        "GET / HTTP/1.1\r\nX: " + "x".repeat(33_000) + "\r\n\r\n", 431, "the header section");
    assertClosing("PUT / HTTP/1.1\r\nContent-Length: 1001\r\n\r\n", 413, "limits.frame_size");
    String chunked = "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    assertClosing(chunked + "800\r\n" + "x".repeat(0x800), 413, "limits.frame_size");
    assertClosing(chunked + "nonsense\r\n", 400, "chunks");
    assertClosing("nonsense\r\n\r\n", 400, "not valid HTTP");
  }

  @Test
  void slowSendersAreCutOff() throws Exception {
    rig(1).startHttp("limits.frame_time", "50ms");
    assertClosing("GET /ping HTT", 408, "limits.frame_time");
    assertClosing(
        "POST /ts/v1/query HTTP/1.1\r\nContent-Length: 9\r\n\r\nSEL", 408, "limits.frame_time");
  }

  @Test
  void bothDoorsCountTowardsOneLimitOfConnections() throws Exception {
    rig(1).startHttp("limits.connections", "1");
    try (Wire first = rig.connect()) {
      first.ask(Packets.ping()).requireSuccess();
      assertClosing("GET /ping HTTP/1.1\r\n\r\n", 503, "limits.connections");
    }
  }

  private void assertClosing(String request, int status, String cause) throws IOException {
    try (HttpSocket client = rig.connectHttp()) {
      client.send(request);
      Answer answer = client.read();
      assertThat(answer.text()).startsWith("levee: ").contains(cause);
      assertThat(answer.status()).isEqualTo(status);
      assertThat(client.isClosed()).isTrue();
    }
  }
}
