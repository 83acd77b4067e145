package levee.proxy.headroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import levee.proxy.config.TestSettings;

/** Answers any query from one metric's scrapes, or {@code timestamp()} of it, as of a time. */
final class FakePrometheus implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** Years away from the machine's clock, which must not matter. */
  static final long START_SECONDS = 1_000_000_000;

  record Call(String uri, String authorization) {}

  final List<Call> calls = new CopyOnWriteArrayList<>();
  volatile long nowSeconds = START_SECONDS;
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
          String authorization = exchange.getRequestHeaders().getFirst("Authorization");
          calls.add(new Call(exchange.getRequestURI().toString(), authorization));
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

  void evaluate(HttpExchange exchange) throws IOException {
    String[] parts = exchange.getRequestURI().getRawQuery().split("&time=", -1);
    boolean timestamps = URLDecoder.decode(parts[0], UTF_8).startsWith("query=timestamp(");
    long time = parts.length > 1 ? (long) Double.parseDouble(parts[1]) : nowSeconds;
    StringJoiner result = new StringJoiner(",");
    scrapes.forEach(
        (instance, samples) -> {
          Map.Entry<Long, String> last = samples.floorEntry(time);
          if (last != null) {
            result.add(
                "{\"metric\":{\"instance\":\"%s\"},\"value\":[%s,\"%s\"]}"
                    .formatted(instance, time, timestamps ? last.getKey() : last.getValue()));
          }
        });
    send(
        exchange,
        200,
        "{\"status\":\"success\",\"data\":{\"resultType\":\"vector\",\"result\":[%s]}}"
            .formatted(result));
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
