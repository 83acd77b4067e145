package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;
import levee.proxy.config.TestSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class AdminServerTest {
  private static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);

  record Echo(String bodyText, int fromMs) {}

  private AdminServer server;
  private AdminClient client;

  @BeforeEach
  void start() throws IOException {
    server = new AdminServer(withoutToken(ANY_PORT)).start();
    server.route("GET", "/ready", request -> AdminResponse.text(200, "ready\n"));
    server.route(
        "POST",
        "/echo",
        request ->
            AdminResponse.json(
                new Echo(request.text(), request.parameter("from", Integer::valueOf).orElse(0))));
    client = new AdminClient(withoutToken(server.address()));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static AdminSettings withoutToken(HostPort address) {
    return new AdminSettings(address, Optional.empty());
  }

  private static Socket send(AdminServer to, String request) throws IOException {
    Socket socket = new Socket(to.address().host(), to.address().port());
    socket.setSoTimeout(20_000);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  private String exchange(String requestLine, String... headers) throws IOException {
    String head = requestLine + " HTTP/1.0\r\n" + String.join("", headers) + "\r\n";
    try (Socket socket = send(server, head)) {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void passesTheBodyUndecodedAndAnswersInSnakeCase() throws IOException {
    assertThat(client.post("/echo", Map.of("from", "+7"), "a+b=%41 é".getBytes(UTF_8)))
        .hasToString("{\"body_text\":\"a+b=%41 é\",\"from_ms\":7}");
  }

  @Test
  void answersWrongRequestsWithJsonErrors() throws IOException {
    assertThat(exchange("GET /nothing")).contains(" 404 ", "{\"error\":", "/echo, /ready");
    assertThat(exchange("GET /echo")).contains(" 405 ", "Allow: POST");
    assertThat(exchange("POST /echo?from=x")).contains(" 400 ", "bad from");
  }

  @Test
  void passesASegmentOfThePathToItsHandler() throws IOException {
    server.route(
        "DELETE", "/nodes/{node}/drain", call -> AdminResponse.json(call.pathParameter("node")));

    assertThat(client.delete("/nodes/" + AdminClient.segment("[::1]:80 +?") + "/drain").asText())
        .isEqualTo("[::1]:80 +?");
    assertThat(exchange("GET /nodes/a/drain")).contains(" 405 ", "Allow: DELETE");
    assertThat(exchange("DELETE /nodes/a")).contains(" 404 ");
  }

  @Test
  void takesAChangeFromItsOwnPageButFromNoOtherOnThisMachine() throws IOException {
    List<String> changed = new CopyOnWriteArrayList<>();
    server.route(
        "POST", "/set/{by}", call -> AdminResponse.json(changed.add(call.pathParameter("by"))));
    String host = "Host: localhost:8088\r\n";

    assertThat(exchange("POST /set/port", host, "Origin: http://localhost:3000\r\n"))
        .contains(" 403 ");
    exchange("POST /set/sandbox", host, "Origin: null\r\n");
    exchange("POST /set/site", host, "Sec-Fetch-Site: same-site\r\n");
    exchange("POST /set/console", host, "Origin: http://localhost:8088\r\n");
    exchange("POST /set/curl", host);

    assertThat(changed).containsExactly("console", "curl");
  }

  @Test
  void answersHeadAndATrailingSlash() throws IOException {
    assertThat(exchange("HEAD /ready")).contains(" 200 ").endsWith("\r\n\r\n");
    assertThat(exchange("GET /ready/")).endsWith("ready\n");
  }

  @Test
  void refusesABodyOverTheLimit() {
    byte[] body = new byte[AdminServer.MAX_BODY_BYTES + 1];

    assertThatThrownBy(() -> client.post("/echo", Map.of(), body))
        .isInstanceOfSatisfying(AdminException.class, e -> assertThat(e.status()).isEqualTo(413));
  }

  @Test
  void carriesAnErrorOutOfAFutureToTheClient() {
    server.route(
        "GET",
        "/fail",
        request ->
            CompletableFuture.<AdminResponse>failedFuture(new AdminException(409, "busy")).get());

    assertThatThrownBy(() -> client.get("/fail", Map.of()))
        .isInstanceOfSatisfying(AdminException.class, e -> assertThat(e.status()).isEqualTo(409))
        .hasMessage("busy");
  }

  @Test
  void streamsEachLineAtOnceAndThenTheFailure() {
    CountDownLatch received = new CountDownLatch(1);
    AdminResponse.Progress work =
        lines -> {
          lines.accept("step 1");
          received.await();
          throw new AdminException(409, "step 2 failed");
        };
    server.route("POST", "/work", request -> AdminResponse.lines(work));
    List<String> lines = new ArrayList<>();

    assertThatThrownBy(
            () ->
                client.stream(
                    "/work",
                    Map.of(),
                    line -> {
                      lines.add(line);
                      received.countDown();
                    }))
        .hasMessage("step 2 failed");
    assertThat(lines).containsExactly("step 1");
  }

  @Test
  void aSaturatedRouteLeavesTheOthersAnswering() throws Exception {
    CountDownLatch entered = new CountDownLatch(AdminServer.MAX_CALLS_PER_ROUTE);
    CountDownLatch finish = new CountDownLatch(1);
    server.route(
        "GET",
        "/slow",
        request -> {
          entered.countDown();
          finish.await();
          return AdminResponse.text(200, "done");
        });
    List<Socket> waiting = new ArrayList<>();
    for (int i = 0; i < AdminServer.MAX_CALLS_PER_ROUTE; i++) {
      waiting.add(send(server, "GET /slow HTTP/1.0\r\n\r\n"));
    }
    entered.await();

    assertThat(exchange("GET /slow")).contains(" 503 ");
    assertThat(exchange("GET /ready")).contains(" 200 ");
    finish.countDown();
    for (Socket socket : waiting) {
      try (socket) {
        assertThat(socket.getInputStream()).asString(UTF_8).endsWith("done");
      }
    }
  }

  @Test
  void hangsUpOnRequestsThatNeverEnd() throws IOException {
    try (AdminServer impatient =
            new AdminServer(withoutToken(ANY_PORT), Duration.ofMillis(100)).start();
        Socket head = send(impatient, "GET /ready HTT");
        Socket body = send(impatient, "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nabc")) {
      assertThat(head.getInputStream().read()).isEqualTo(-1);
      assertThat(body.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void hangsUpOnAClientThatDoesNotReadItsAnswer() throws IOException {
    try (AdminServer impatient =
            new AdminServer(withoutToken(ANY_PORT), Duration.ofMillis(500))
                .route("GET", "/big", request -> AdminResponse.text(200, "x".repeat(32 << 20)))
                .start();
        Socket socket = send(impatient, "GET /big HTTP/1.1\r\n\r\n")) {
      assertThat(socket.getInputStream().read()).isEqualTo('H');

      // The server reads nothing while it answers, so this write blocks until it hangs up.
      assertThatThrownBy(() -> socket.getOutputStream().write(new byte[32 << 20]))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void answersPipelinedRequestsInOrderToAClientThatHasStoppedSending() throws IOException {
    String echo = "POST /echo?from=%d HTTP/1.1\r\nContent-Length: 1\r\n\r\nx";
    try (Socket socket = send(server, echo.formatted(1) + echo.formatted(2) + echo.formatted(3))) {
      socket.shutdownOutput();

      assertThat(socket.getInputStream()).asString(UTF_8).containsSubsequence(":1}", ":2}", ":3}");
    }
  }

  @Test
  void takesALongParameterWithSemicolons() throws IOException {
    server.route(
        "GET", "/sql", request -> AdminResponse.text(200, request.parameter("sql").orElseThrow()));
    String sql = "a;".repeat(20_000);

    assertThat(exchange("GET /sql?sql=" + sql)).endsWith("\r\n" + sql);
  }

  @Test
  void refusesMalformedRequests() throws IOException {
    assertThat(exchange("GET /ready?x=%zz")).contains(" 400 ");
    assertThat(exchange("GET /ready", "Content-Length: x\r\n")).contains(" 400 ");
  }

  @Test
  void refusesALargeBodyBeforeItIsSent() throws IOException {
    String head = "POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9999999\r\n\r\n";
    try (Socket socket = send(server, head)) {
      assertThat(socket.getInputStream()).asString(UTF_8).contains(" 413 ", "the body is over");
    }
  }

  @Test
  void endsAStreamWhoseClientHasLeft() throws Exception {
    CountDownLatch ended = new CountDownLatch(1);
    AdminResponse.Progress endless =
        lines -> {
          try {
            while (true) {
              lines.accept("more");
            }
          } catch (UncheckedIOException e) {
            ended.countDown();
          }
        };
    server.route("POST", "/work", request -> AdminResponse.lines(endless));
    try (Socket socket = send(server, "POST /work HTTP/1.1\r\n\r\n")) {
      assertThat(socket.getInputStream().read()).isEqualTo('H');
    }

    ended.await();
  }

  @Test
  void atTheLimitAnIdleConnectionMakesRoomForANewOne() throws IOException {
    List<Socket> open = new ArrayList<>();
    try {
      for (int i = 0; i < AdminServer.MAX_CONNECTIONS; i++) {
        open.add(send(server, "GET /ready HTTP/1.1\r\n\r\n"));
        assertThat(open.get(i).getInputStream().read()).isEqualTo('H');
      }
      try (Socket extra = send(server, "GET /ready HTTP/1.1\r\n\r\n")) {
        assertThat(extra.getInputStream().read()).isEqualTo('H');
        open.get(0).setSoTimeout(5_000);
        assertThat(open.get(0).getInputStream().readAllBytes())
            .as("the rest, and the end")
            .isNotEmpty();
      }
    } finally {
      for (Socket socket : open) {
        socket.close();
      }
    }
  }

  @Test
  void namesAPortThatIsTaken() {
    assertThatThrownBy(() -> new AdminServer(withoutToken(server.address())))
        .hasMessageContainingAll(server.address().toString(), "--admin");
  }

  @Test
  void withoutATokenRefusesWhatAWebPageCouldSend() throws IOException {
    assertThat(exchange("POST /echo", "Origin: https://example.com\r\n")).contains(" 403 ");
    assertThat(exchange("POST /echo", "Origin: null\r\n")).contains(" 403 ");
    assertThat(exchange("GET /ready", "Host: 127.0.0.1.example.com\r\n")).contains(" 403 ");
    assertThat(exchange("GET /ready", "Host: [::1]:80\r\n", "Origin: http://localhost:80\r\n"))
        .contains(" 200 ");
  }

  @Test
  void aTokenGuardsAllButOpenRoutesAndMayBeRotated(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "one\n");
    server.close();
    var section = Map.of("address", "127.0.0.1:0", "token_file", file.toString());
    server = new AdminServer(TestSettings.with("admin", section).admin()).start();
    server.openRoute("/ready", request -> AdminResponse.text(200, "ready"));
    server.route("POST", "/data", request -> AdminResponse.json(7));
    client = new AdminClient(new AdminSettings(server.address(), Optional.of(Secret.of("one"))));

    assertThat(client.post("/data", Map.of(), new byte[0]).asInt()).isEqualTo(7);
    assertThat(exchange("GET /ready", "Host: levee.example.com\r\n")).contains(" 200 ");
    assertThat(exchange("POST /data")).contains(" 401 ");
    Files.writeString(file, "");
    assertThat(exchange("POST /data", "Authorization: Bearer \r\n")).contains(" 401 ");
    Files.writeString(file, "two");
    assertThat(exchange("POST /data", "Authorization: bearer two\r\n")).contains(" 200 ");
    assertThatThrownBy(() -> client.post("/data", Map.of(), new byte[0]))
        .hasMessageContaining("LEVEE_ADMIN_TOKEN");
  }

  @Test
  void anAddressOffLoopbackNeedsAUsableToken() {
    var none = Map.of("address", "0.0.0.0");
    var blank = Map.of("address", "0.0.0.0", "token", "");

    assertThatThrownBy(() -> TestSettings.with("admin", none))
        .hasMessageContaining("needs a token");
    assertThatThrownBy(() -> TestSettings.with("admin", blank))
        .hasMessageContaining("token is empty");
  }

  @Test
  void aBarePortStaysOnLoopback() {
    var section = Map.of("address", ":9000");

    assertThat(TestSettings.with("admin", section).admin().address())
        .isEqualTo(new HostPort("127.0.0.1", 9000));
  }
}
