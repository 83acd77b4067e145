package levee.proxy.headroom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrometheusClientTest {
  @TempDir Path folder;
  private FakePrometheus prometheus;

  @BeforeEach
  void start() throws IOException {
    prometheus = new FakePrometheus();
  }

  @AfterEach
  void stop() {
    prometheus.close();
  }

  private PrometheusClient client(String... keysAndValues) {
    return new PrometheusClient(prometheus.settings(keysAndValues).endpoint());
  }

  private static String reason(PrometheusClient client) {
    var failure = catchThrowableOfType(PrometheusException.class, () -> client.query("up"));
    assertThat(failure.reason()).doesNotContainIgnoringCase("timeout", "notfound", "127.0.0.1");
    assertThat(failure).hasMessageNotContaining("hunter2");
    return failure.reason();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          503 | Service Unavailable                                   | Prometheus is not ready
          503 | {"status":"error","errorType":"timeout"}              | Prometheus could not run the query
          400 | {"status":"error","errorType":"bad_data"}             | Prometheus rejects the query
          401 | Unauthorized                                          | Prometheus denies access
          404 | 404 page not found                                    | Prometheus's API is not at the configured URL
          302 | ``                                                    | Prometheus redirects
          502 | <html>                                                | Prometheus answered HTTP 502
          200 | <html>                                                | Prometheus's answer is unreadable
          200 | ``                                                    | Prometheus's answer is unreadable
          200 | {"status":"success","data":{"resultType":"scalar"}}   | the query gives no series
          200 | {"status":"success","data":{"resultType":"vector","result":[{"value":[1,"x"]}]}} | Prometheus's answer is unreadable
          """)
  void eachBadAnswerHasItsReason(int status, String body, String expected) {
    prometheus.answer(status, body);

    assertThat(reason(client())).isEqualTo(expected);
  }

  @Test
  void givesUpOnAHangBeforeOrInsideTheBody() {
    prometheus.handler = exchange -> {};
    assertThat(reason(client("timeout", "100ms"))).isEqualTo("Prometheus is not answering");

    prometheus.handler = exchange -> exchange.sendResponseHeaders(200, 0);
    assertThat(reason(client("timeout", "100ms"))).isEqualTo("Prometheus is not answering");
  }

  @Test
  void stopsReadingAnOversizeBody() {
    prometheus.answer(200, " ".repeat(2 * PrometheusClient.MAX_BODY_BYTES));

    assertThat(reason(client())).isEqualTo("Prometheus's answer is too large");
  }

  @Test
  void reportsAServerThatIsDownWithoutItsPassword() {
    PrometheusClient client = client("url", prometheus.url().replace("//", "//me:hunter2@"));
    prometheus.close();

    assertThat(reason(client)).isEqualTo("Prometheus is unreachable");
  }

  @ParameterizedTest
  @CsvSource({"/, ''", "/prom, /prom", "/a/b//, /a/b", "/prom/api/v1/query, /prom", "/graph, ''"})
  void findsTheApiUnderTheUrl(String given, String prefix) throws Exception {
    client("url", prometheus.url() + given).query("a + b");

    assertThat(prometheus.calls.get(0).uri()).isEqualTo(prefix + "/api/v1/query?query=a+%2B+b");
  }

  @Test
  void readsARangeToTheMillisecond() throws Exception {
    prometheus.answer(
        200,
        """
        {"status":"success","data":{"resultType":"matrix","result":[
          {"metric":{"__name__":"x","job":"j"},"values":[[1700000000.123,"1"],[1700000001,"+Inf"]]}]}}
        """);
    Instant start = Instant.ofEpochMilli(1_700_000_000_123L);
    Instant end = Instant.ofEpochSecond(1_700_000_001);

    assertThat(client().query("x[1s]", start.plusSeconds(1)))
        .containsExactly(
            new PrometheusSeries(
                Map.of("job", "j"),
                List.of(
                    new PrometheusSeries.Point(start, 1),
                    new PrometheusSeries.Point(end, Double.POSITIVE_INFINITY))));
    assertThat(prometheus.calls.get(0).uri()).endsWith("query?query=x%5B1s%5D&time=1700000001.123");
  }

  @Test
  void sendsBasicAuthFromKeysOrTheUrl() throws Exception {
    client("username", "me", "password", "p@ss").query("up");
    client("url", prometheus.url().replace("//", "//me:p%40ss@")).query("up");

    assertThat(prometheus.calls)
        .extracting(FakePrometheus.Call::authorization)
        .containsExactly("Basic bWU6cEBzcw==", "Basic bWU6cEBzcw==");
  }

  @Test
  void sendsTheOperatorsHeadersWithEveryRequest() throws Exception {
    PrometheusClient client = client("headers", "X-Scope-OrgID=a|b, Authorization=Key abc==");
    client.query("up");
    client.query("up", Instant.EPOCH);

    assertThat(prometheus.calls)
        .extracting(call -> call.headers().getFirst("X-Scope-OrgID") + " " + call.authorization())
        .containsExactly("a|b Key abc==", "a|b Key abc==");
  }

  @ParameterizedTest
  @CsvSource({
    "no org id, bearer_token, set X-Scope-OrgID in prometheus.headers, token",
    "Unauthorized, bearer_token, check the token, password",
    "Unauthorized, label, X-Scope-OrgID, password"
  })
  void aDenialBlamesOnlyWhatCanBeWrong(String body, String key, String advice, String blameless) {
    prometheus.answer(401, body);

    assertThatThrownBy(() -> client(key, "x").query("up"))
        .hasMessageContaining(advice)
        .hasMessageNotContaining(blameless);
  }

  @Test
  void followsATokenFileAsItIsRotated() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "one\r\n");
    PrometheusClient client = client("bearer_token_file", token.toString());
    client.query("up");
    Files.writeString(token, "two\n");
    client.query("up");
    Files.writeString(token, "hunter2\nhunter2");

    assertThat(reason(client)).isEqualTo("the credentials for Prometheus are unusable");
    assertThat(prometheus.calls)
        .extracting(FakePrometheus.Call::authorization)
        .containsExactly("Bearer one", "Bearer two");
  }

  @Test
  void trustsOnlyTheGivenAuthorityForTheRightHost() throws Exception {
    Path ca = folder.resolve("ca.pem");
    prometheus.close();
    prometheus = new FakePrometheus(selfSignedServer(ca, false));
    prometheus.scrape("a", 0, "1");
    String url = prometheus.url().replace("http:", "https:");
    String otherName = url.replace("127.0.0.1", "localhost");

    assertThat(client("url", url, "ca_file", ca.toString()).query("up")).isNotEmpty();
    assertThat(reason(client("url", url))).isEqualTo("TLS with Prometheus failed");
    assertThat(reason(client("url", otherName, "ca_file", ca.toString())))
        .isEqualTo("TLS with Prometheus failed");
  }

  @Test
  void showsAClientCertificateToAServerThatWantsOne() throws Exception {
    Path cert = folder.resolve("cert.pem");
    prometheus.close();
    prometheus = new FakePrometheus(selfSignedServer(cert, true));
    String url = prometheus.url().replace("http:", "https:");
    String key = folder.resolve("key.pem").toString();

    assertThatThrownBy(() -> client("url", url, "ca_file", cert.toString()).query("up"))
        .hasMessageContaining("cert_file");
    assertThat(prometheus.calls).isEmpty();
    client("url", url, "ca_file", cert.toString(), "cert_file", cert.toString(), "key_file", key)
        .query("up");
    assertThat(prometheus.calls).hasSize(1);
  }

  private static void writePem(Path file, String kind, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(der);
    Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(kind, body));
  }

  /** Also writes its key, to {@code key.pem}. It trusts clients that show its own certificate. */
  private HttpsServer selfSignedServer(Path pem, boolean wantsClientCertificate) throws Exception {
    Path store = folder.resolve("server.p12");
    List<String> keytool = new ArrayList<>();
    keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "a", "-dname", "CN=test"));
    keytool.addAll(List.of("-ext", "san=ip:127.0.0.1", "-storepass", "secret"));
    keytool.addAll(List.of("-keystore", store.toString()));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();

    KeyStore keys = KeyStore.getInstance(store.toFile(), "secret".toCharArray());
    writePem(pem, "CERTIFICATE", keys.getCertificate("a").getEncoded());
    byte[] key = keys.getKey("a", "secret".toCharArray()).getEncoded();
    writePem(folder.resolve("key.pem"), "PRIVATE KEY", key);
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(keys, "secret".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    tls.init(managers.getKeyManagers(), trust.getTrustManagers(), null);
    HttpsServer server = HttpsServer.create(FakePrometheus.ANY_PORT, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = tls.getDefaultSSLParameters();
            parameters.setNeedClientAuth(wantsClientCertificate);
            connection.setSSLParameters(parameters);
          }
        });
    return server;
  }
}
