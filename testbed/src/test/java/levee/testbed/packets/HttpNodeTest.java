package levee.testbed.packets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static levee.testbed.packets.Rig.select;
import static levee.testbed.packets.ScriptedHttpNode.HANG_UP;
import static levee.testbed.packets.ScriptedHttpNode.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import levee.proxy.app.Checkup;
import levee.proxy.app.Finding;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.HttpSocket.Answer;
import levee.testbed.packets.ScriptedHttpNode.Seen;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What reaches a node's HTTP port, and what a client sees when that fails or is secured. */
class HttpNodeTest extends RigTest {
  private ScriptedHttpNode node;

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  private HttpSocket start(String... more) throws IOException {
    node = new ScriptedHttpNode(ServerSocketFactory.getDefault());
    rig(1)
        .withRows(1)
        .startHttp(
            Stream.concat(Stream.of("node_http_port", node.port()), Stream.of(more))
                .toArray(String[]::new));
    return rig.connectHttp();
  }

  @Test
  void onlyWhatIsSafeIsResent() throws Exception {
    try (HttpSocket client = start()) {
      node.script.add(HANG_UP);
      assertThat(client.ask("POST", "/ts/v1/tables/flow/keys", "{}").status()).isEqualTo(200);
      assertThat(node.seen).extracting(Seen::body).containsExactly("{}", "{}");

      node.script.addAll(List.of(HANG_UP, reply(404, "Key not found")));
      assertThat(client.ask("DELETE", "/ts/v1/tables/flow/keys/a/b", "").text())
          .isEqualTo("{\"success\":true}");

      node.script.addAll(List.of(HANG_UP, reply(409, "exists")));
      assertThat(
              client.query("CREATE TABLE flow (a VARCHAR NOT NULL, PRIMARY KEY ((a), a))").text())
          .isEqualTo("exists");

      node.seen.clear();
      node.script.add(HANG_UP);
      Answer lost = client.ask("POST", "/buckets/b/counters/c", "1");
      assertThat(lost.status()).isEqualTo(502);
      assertThat(lost.text()).contains("outcome is unknown");
      assertThat(node.seen).hasSize(1);
    }
  }

  @Test
  void aReplyThatBreaksOffEndsTheClientsConnection() throws Exception {
    try (HttpSocket client = start()) {
      node.script.add(
          "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n");
      assertThatThrownBy(() -> client.ask("GET", "/stats", "")).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void aConnectionIsKeptUntilATimeoutAndXForwardedForIsOverwritten() throws Exception {
    try (HttpSocket client = start()) {
      node.script.addAll(List.of(reply(200, "OK"), reply(503, "Query worker timeout")));
      for (int i = 0; i < 3; i++) {
        client.ask("GET", "/ping", "", "X-Forwarded-For: 10.9.9.9");
      }
      assertThat(node.seen).extracting(Seen::connection).containsExactly(0, 0, 1);
      assertThat(node.seen.get(0).head())
          .contains("X-Forwarded-For: 127.0.0.1")
          .doesNotContain("10.9.9.9");
    }
  }

  @Test
  void aPortThatIsClosedFailsTheCheckButNotQueries() throws Exception {
    try (HttpSocket client = start("budget", "8GB")) {
      node.close();
      Answer answer = client.ask("GET", "/ping", "");
      assertThat(answer.status()).isIn(502, 503);
      assertThat(client.query(select(1)).status()).isEqualTo(200);
      assertThat(
              Checkup.run(
                  rig.settings("http_listen", "127.0.0.1:0", "node_http_port", node.port())))
          .filteredOn(finding -> finding.subject().startsWith("HTTP port"))
          .extracting(Finding::status)
          .containsExactly(Finding.Status.FAIL);
    }
  }

  private static String basic(String credentials) {
    return "Authorization: Basic "
        + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
  }

  @Test
  void onASecuredClusterEachRequestHasOnlyItsOwnRights(@TempDir Path folder) throws Exception {
    Identity identity = Identity.create(folder, "ip:127.0.0.1");
    node = new ScriptedHttpNode(identity.context().getServerSocketFactory());
    SecuredNode secured = new SecuredNode(rig(1).withRows(1), identity);
    secured.withhold("eve", "flow", "riak_ts.query_select");
    secured.trusted.add("anyone");
    rig.startHttp(
        "node_http_port",
        node.port(),
        "budget",
        "8GB",
        "max_wait",
        "20s",
        "security.cert_file",
        identity.certFile().toString(),
        "security.key_file",
        identity.keyFile().toString(),
        "security.node_ca_file",
        identity.certFile().toString(),
        "security.user",
        "levee",
        "security.password",
        "levee-secret");
    try (HttpSocket plain = rig.connectHttp();
        HttpSocket client =
            new HttpSocket(
                identity.handshake(
                    new Socket(InetAddress.getLoopbackAddress(), rig.httpAddress().getPort()),
                    true))) {
      assertThat(plain.query(select(1), basic("ann:ann-secret")).status()).isEqualTo(426);
      assertThat(client.query(select(1)).status()).isEqualTo(401);
      assertThat(client.query(select(1), basic("ann:wrong")).status()).isEqualTo(401);
      assertThat(client.ask("GET", "/ping", "", basic("anyone:x")).status()).isEqualTo(403);
      assertThat(node.seen).isEmpty();

      assertThat(client.query(select(1), basic("ann:ann-secret")).status()).isEqualTo(200);
      assertThat(node.seen.get(0).head()).contains(basic("ann:ann-secret").split(" ", 2)[1]);
      // As when her source does not hold her address, or her password has been changed.
      node.script.add(reply(401, "no"));
      assertThat(client.query(select(1), basic("ann:ann-secret")).status()).isEqualTo(401);

      Answer denied = client.query(select(1_000_000), basic("eve:eve-secret"));
      assertThat(denied.status()).isEqualTo(401);
      assertThat(denied.text())
          .isEqualTo(
              "Access to table \"flow\" not allowed (Permission denied: User 'eve' does not have 'riak_ts.query_select' on flow)");
    }
  }
}
