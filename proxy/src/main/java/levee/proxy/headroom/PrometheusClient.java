package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Prometheus's query API. Calls block, for a bounded time and size. Safe for any thread. */
public final class PrometheusClient {
  static final int MAX_BODY_BYTES = 4_000_000;

  private final Endpoint endpoint;
  private final HttpClient http;
  private final PrometheusAnswers answers = new PrometheusAnswers();

  public PrometheusClient(Endpoint endpoint) {
    this.endpoint = endpoint;
    this.http = endpoint.newHttpClient();
  }

  /** Evaluates at Prometheus's own present. {@code x[5m]} gives the scrapes themselves. */
  public List<Series> query(String promql) throws PrometheusException, InterruptedException {
    return get("query?query=" + encode(promql));
  }

  /** Evaluates at a time by Prometheus's clock. */
  public List<Series> query(String promql, Instant time)
      throws PrometheusException, InterruptedException {
    return get("query?query=" + encode(promql) + "&time=" + seconds(time.toEpochMilli()));
  }

  /** Evaluates at each step between two times by Prometheus's clock. */
  public List<Series> queryRange(String promql, Instant start, Instant end, Duration step)
      throws PrometheusException, InterruptedException {
    return get(
        "query_range?query=%s&start=%s&end=%s&step=%s"
            .formatted(
                encode(promql),
                seconds(start.toEpochMilli()),
                seconds(end.toEpochMilli()),
                seconds(step.toMillis())));
  }

  private List<Series> get(String call) throws PrometheusException, InterruptedException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Future<HttpResponse<Void>> response =
        http.sendAsync(request(call), BodyHandlers.ofByteArrayConsumer(part -> keep(part, body)));
    try {
      // The client's own time limit ends with the headers; this one covers the body too.
      int status = response.get(endpoint.timeout().toNanos(), NANOSECONDS).statusCode();
      return answers.read(status, body.toByteArray());
    } catch (TimeoutException e) {
      throw tooSlow();
    } catch (ExecutionException e) {
      throw body.size() > MAX_BODY_BYTES ? tooLarge() : failure(e);
    } finally {
      response.cancel(true);
    }
  }

  private HttpRequest request(String call) throws PrometheusException {
    try {
      return endpoint.request("/api/v1/" + call);
    } catch (IOException e) {
      throw new PrometheusException("the credentials for Prometheus are unusable", e.toString());
    }
  }

  private static void keep(Optional<byte[]> part, ByteArrayOutputStream body) {
    part.ifPresent(body::writeBytes);
    if (body.size() > MAX_BODY_BYTES) {
      throw new IllegalStateException("abandons the exchange");
    }
  }

  private PrometheusException failure(ExecutionException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
      if (root instanceof HttpTimeoutException) {
        return tooSlow();
      }
      if (root instanceof SSLException) {
        return new PrometheusException(
            "TLS with Prometheus failed", "check https:// and ca_file: " + root.getMessage());
      }
    }
    if (root instanceof UnresolvedAddressException) {
      return new PrometheusException("Prometheus's host name is unknown", endpoint.toString());
    }
    return failure.getCause() instanceof ConnectException
        ? new PrometheusException("Prometheus is unreachable", "cannot connect to " + endpoint)
        : new PrometheusException("Prometheus broke the connection", endpoint + ": " + root);
  }

  private PrometheusException tooSlow() {
    return new PrometheusException(
        "Prometheus is not answering",
        "waited %d ms for %s".formatted(endpoint.timeout().toMillis(), endpoint));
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
