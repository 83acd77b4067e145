package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import levee.proxy.config.TestSettings;

/**
 * Answers any query as it would a poll: with the value and the time of one metric's last scrapes.
 */
final class FakePrometheus implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** Years away from the machine's clock, which must not matter. */
  static final long START_SECONDS = 1_000_000_000;

  record Call(String uri, Headers headers) {
    String authorization() {
      return headers.getFirst("Authorization");
    }
  }

  final List<Call> calls = new CopyOnWriteArrayList<>();
  volatile long nowSeconds = START_SECONDS;
  volatile String warnings = "";
  volatile HttpHandler handler = this::evaluate;

  private final Map<String, NavigableMap<Long, String>> scrapes = new ConcurrentSkipListMap<>();
  private final HttpServer server;

  FakePrometheus() throws IOException {
    this(HttpServer.create(ANY_PORT, 0));
  }

  FakePrometheus(HttpServer server) {
    this.server = server;
    server.createContext(
        "/",
        exchange -> {
          calls.add(new Call(exchange.getRequestURI().toString(), exchange.getRequestHeaders()));
          handler.handle(exchange);
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Settings for this server, with more {@code prometheus} keys and their values. */
  PrometheusSettings settings(String... keysAndValues) {
    Map<String, String> values = new HashMap<>(Map.of("url", url(), "timeout", "20s"));
    for (int i = 0; i < keysAndValues.length; i += 2) {
      values.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return TestSettings.with("prometheus", values).headroom().prometheus().orElseThrow();
  }

  void scrape(String instance, long secondsAgo, String value) {
    scrapes
        .computeIfAbsent(instance, key -> new ConcurrentSkipListMap<>())
        .put(nowSeconds - secondsAgo, value);
  }

  void answer(int status, String body) {
    handler = exchange -> send(exchange, status, body);
  }

  /** Its clock is half a second past {@link #nowSeconds}. */
  void evaluate(HttpExchange exchange) throws IOException {
    StringJoiner result = new StringJoiner(",");
    scrapes.forEach(
        (instance, samples) -> {
          result.add(series(instance, "time", samples.lastKey() + ".5"));
          result.add(series(instance, "bytes", samples.lastEntry().getValue()));
        });
    send(
        exchange,
        200,
        """
        {"status":"success","warnings":[%s],"data":{"resultType":"vector","result":[%s]}}
        """
            .formatted(warnings, result));
  }

  /** What Prometheus does with a target's series when a scrape fails. */
  void markStale(String instance) {
    scrapes.remove(instance);
  }

  private String series(String instance, String part, String value) {
    return "{\"metric\":{\"instance\":\"%s\",\"%s\":\"%s\"},\"value\":[%s.5,\"%s\"]}"
        .formatted(instance, Union.LABEL, part, nowSeconds, value);
  }

  private static void send(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      // On a kept connection, the JDK's server waits 40 ms between the headers and the body.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
