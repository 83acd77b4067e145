package levee.testbed.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.function.Supplier;

/** Serves a node's use of its machine under node_exporter's metric names. */
public final class NodeExporter implements AutoCloseable {
  /** The state of a machine that runs nothing but the node. */
  public record Usage(
      long capBytes, long residentBytes, double cpuSeconds, long receivedBytes, long sentBytes) {}

  private final HttpServer server;
  private final Supplier<Usage> usage;

  public NodeExporter(InetSocketAddress address, Supplier<Usage> usage) throws IOException {
    this.usage = usage;
    server = HttpServer.create(address, 0);
    server.createContext("/metrics", this::serve);
    server.start();
  }

  public InetSocketAddress address() {
    return server.getAddress();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = render(usage.get()).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static String render(Usage usage) {
    long freeBytes = Math.max(0, usage.capBytes() - usage.residentBytes());
    return String.format(
        Locale.ROOT,
        """
        # TYPE node_memory_MemTotal_bytes gauge
        node_memory_MemTotal_bytes %d
        # TYPE node_memory_MemAvailable_bytes gauge
        node_memory_MemAvailable_bytes %d
        # TYPE node_memory_MemFree_bytes gauge
        node_memory_MemFree_bytes %d
        # TYPE node_memory_Cached_bytes gauge
        node_memory_Cached_bytes 0
        # TYPE node_memory_Buffers_bytes gauge
        node_memory_Buffers_bytes 0
        # TYPE node_cpu_seconds_total counter
        node_cpu_seconds_total{cpu="0",mode="user"} %.3f
        # TYPE node_network_receive_bytes_total counter
        node_network_receive_bytes_total{device="eth0"} %d
        # TYPE node_network_transmit_bytes_total counter
        node_network_transmit_bytes_total{device="eth0"} %d
        """,
        usage.capBytes(),
        freeBytes,
        freeBytes,
        usage.cpuSeconds(),
        usage.receivedBytes(),
        usage.sentBytes());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
