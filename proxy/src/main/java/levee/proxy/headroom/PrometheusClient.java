package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Prometheus's query API. Calls block, for a bounded time and size. Safe for any thread. */
public final class PrometheusClient {
  static final int MAX_BODY_BYTES = 4_000_000;

  private final Endpoint endpoint;

  public PrometheusClient(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Evaluates at Prometheus's own present. {@code x[5m]} gives the scrapes themselves. */
  public List<PrometheusSeries> query(String promql)
      throws PrometheusException, InterruptedException {
    return ask(promql).series();
  }

  /** Evaluates at a time by Prometheus's clock. */
  public List<PrometheusSeries> query(String promql, Instant time)
      throws PrometheusException, InterruptedException {
    return get("query?query=" + encode(promql) + "&time=" + seconds(time.toEpochMilli())).series();
  }

  PrometheusAnswer ask(String promql) throws PrometheusException, InterruptedException {
    return get("query?query=" + encode(promql));
  }

  private PrometheusAnswer get(String call) throws PrometheusException, InterruptedException {
    long deadlineNanos = System.nanoTime() + endpoint.timeout().toNanos();
    HttpURLConnection http = prepare(call);
    int status;
    byte[] body;
    try {
      status = http.getResponseCode();
      body = read(status < 400 ? http.getInputStream() : http.getErrorStream(), deadlineNanos);
    } catch (IOException e) {
      http.disconnect();
      throw failure(e);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (status == 401 || status == 403) {
      throw new PrometheusException(
          "Prometheus denies access",
          "HTTP " + status + "; " + endpoint.headers().adviceOnDenial(new String(body, UTF_8)));
    }
    return PrometheusAnswers.read(status, body);
  }

  private HttpURLConnection prepare(String call) throws PrometheusException {
    try {
      return endpoint.prepare("/api/v1/" + call);
    } catch (IOException e) {
      throw new PrometheusException("the credentials for Prometheus are unusable", e.toString());
    }
  }

  /** The socket's own limit is for each read, so a body that trickles needs the deadline too. */
  private static byte[] read(@Nullable InputStream in, long deadlineNanos) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] chunk = new byte[8192];
    try (in) {
      for (int length; in != null && (length = in.read(chunk)) >= 0; ) {
        body.write(chunk, 0, length);
        if (body.size() > MAX_BODY_BYTES) {
          throw tooLarge();
        }
        if (System.nanoTime() - deadlineNanos > 0) {
          throw new SocketTimeoutException();
        }
      }
    }
    return body.toByteArray();
  }

  private PrometheusException failure(IOException e) {
    if (e instanceof PrometheusException known) {
      return known;
    }
    if (e instanceof SocketTimeoutException) {
      return new PrometheusException(
          "Prometheus is not answering",
          "waited %d ms for %s".formatted(endpoint.timeout().toMillis(), endpoint));
    }
    if (e instanceof SSLException) {
      return new PrometheusException(
          "TLS with Prometheus failed",
          "check https://, ca_file and, if the server wants a client certificate, cert_file: "
              + e.getMessage());
    }
    if (e instanceof UnknownHostException) {
      return new PrometheusException("Prometheus's host name is unknown", endpoint.toString());
    }
    boolean unreachable = e instanceof ConnectException || e instanceof NoRouteToHostException;
    String detail = endpoint + ": " + e.getMessage();
    if (unreachable) {
      return new PrometheusException("Prometheus is unreachable", detail);
    }
    // Under TLS 1.3 a server rejects a client after the handshake, and the alert is often lost.
    return new PrometheusException(
        "Prometheus broke the connection",
        endpoint.isHttps()
            ? detail + "; if it wants a client certificate, check cert_file"
            : detail);
  }

  private static PrometheusException tooLarge() {
    return new PrometheusException(
        "Prometheus's answer is too large",
        "over " + MAX_BODY_BYTES + " bytes; narrow the query with prometheus.matchers");
  }

  private static String encode(String promql) {
    return URLEncoder.encode(promql, UTF_8);
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }
}
