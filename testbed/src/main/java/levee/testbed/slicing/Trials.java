package levee.testbed.slicing;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;

/** Asks one protobuf query at a time of a rested node, and prints a line for each. */
final class Trials {
  static final long AMPLE_BYTES = 6_000_000_000L;

  private static final String LINE = "%-34s %10s %8s %8s  %s%n";
  private static final Duration PATIENCE = Duration.ofHours(1);

  /** Prometheus's usual interval, so that Levee sees the node no sooner than it would in use. */
  private static final Duration SCRAPE = Duration.ofSeconds(15);

  private final TestNode node;
  private final boolean restart;
  private final PrintWriter out;
  private boolean allRight = true;

  Trials(TestNode node, boolean restart, PrintWriter out) {
    this.node = node;
    this.restart = restart;
    this.out = out;
    out.printf(
        "A %s node. Peak is the rise in its resident memory.%n",
        node.simulated() ? "simulated" : "real");
    out.printf(LINE, "", "rows", "peak MB", "seconds", "reply");
  }

  /** Whether every reply was the expected one, and the node stayed within its memory. */
  boolean allRight() {
    return allRight;
  }

  Reply direct(String sql) throws IOException, InterruptedException {
    rest(AMPLE_BYTES);
    return ask("direct", node.address(), sql, reply -> reply.error() == null);
  }

  /** A new Levee knows nothing of the rows. Asked {@code again}, it has seen them once. */
  void throughLevee(
      String how, long freeBytes, boolean again, String sql, Predicate<Reply> expected)
      throws IOException, InterruptedException {
    rest(freeBytes);
    List<String> flags =
        new ArrayList<>(List.of("--oversized", freeBytes == AMPLE_BYTES ? "refuse" : "slice"));
    Map<String, String> environment =
        Map.of(
            "JAVA_TOOL_OPTIONS",
            "-Xmx256m",
            "LEVEE_SLICING_DEADLINE",
            "55m",
            "LEVEE_SPOOL_MAX_RESULT",
            "1GB");
    try (PrometheusProcess prometheus =
        PrometheusProcess.installed()
            ? PrometheusProcess.scrape(SCRAPE, node.metricsAddress())
            : null) {
      flags.addAll(
          prometheus == null
              ? List.of("--budget", freeBytes + "B")
              : List.of("--prometheus", prometheus.url()));
      try (LeveeProcess levee = LeveeProcess.launch(node.address(), flags, environment)) {
        levee.awaitReady();
        ask(how + ", first", levee.address(), sql, expected);
        if (again) {
          rest(freeBytes);
          levee.awaitReady();
          ask(how + ", again", levee.address(), sql, expected);
        }
      }
    }
  }

  private void rest(long freeBytes) throws IOException, InterruptedException {
    node.setHeadroom(AMPLE_BYTES);
    if (restart) {
      node.restart();
    }
    node.settle();
    node.setHeadroom(freeBytes);
  }

  private Reply ask(String how, InetSocketAddress server, String sql, Predicate<Reply> expected)
      throws IOException {
    try (RiakConnection connection = new RiakConnection(server, PATIENCE)) {
      int crashes = node.crashes();
      long restingBytes = node.resetPeak();
      long startNanos = System.nanoTime();
      Reply reply = connection.query(Encoding.PROTOBUF, sql);
      double seconds = (double) (System.nanoTime() - startNanos) / 1e9;
      long peakBytes = node.peakBytes() - restingBytes;
      boolean survived = node.crashes() == crashes;
      RiakError error = reply.error();
      boolean right = error == null && expected.test(reply);
      allRight &= right && survived;
      String verdict =
          error != null
              ? error.message()
              : right ? "%,d bytes, as expected".formatted(reply.frame().readableBytes()) : "WRONG";
      out.printf(
          LINE,
          how,
          "%,d".formatted(reply.rows()),
          peakBytes / 1_000_000,
          "%.2f".formatted(seconds),
          survived ? verdict : verdict + "; THE NODE RAN OUT OF MEMORY");
      out.flush();
      return reply;
    }
  }
}
