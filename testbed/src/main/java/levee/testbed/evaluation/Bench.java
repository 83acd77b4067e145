package levee.testbed.evaluation;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.NodeCpu;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.TestNode;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import org.jspecify.annotations.Nullable;

/** A node on which queries are measured one at a time, each from rest and on a new connection. */
final class Bench {
  private static final long UNCAPPED_BYTES = 1L << 40;
  private static final long RESTED_BYTES = 4_000_000;
  private static final int MAX_COLLECTIONS = 6;

  private final TestNode node;
  private final NodeCpu cpu;
  private final boolean stockLimits;
  private final @Nullable String collectCommand;
  private final Journal journal;

  /**
   * @param collectCommand a shell command that makes the node collect its garbage; it gets the
   *     node's address as {@code $1}
   */
  Bench(TestNode node, boolean stockLimits, @Nullable String collectCommand, Journal journal) {
    this.node = node;
    this.cpu = new NodeCpu(node);
    this.stockLimits = stockLimits;
    this.collectCommand = collectCommand;
    this.journal = journal;
  }

  TestNode node() {
    return node;
  }

  /** A table that exists is trusted here: each reply's rows are checked as it is measured. */
  void loadIfAbsent(Table table, Readings readings) throws IOException {
    try (var connection = new RiakConnection(node.address())) {
      if (connection.query(Encoding.TTB, "DESCRIBE " + table.name()).error() == null) {
        return;
      }
    }
    Loader.load(node.address(), table.name(), table.quantumDays(), readings);
  }

  List<Measured> measure(List<Query> queries) throws IOException, InterruptedException {
    var all = new ArrayList<Measured>();
    for (Query query : queries) {
      all.add(measure(query, false));
    }
    return all;
  }

  /** After a restart the node has loaded no code for queries, and touched none of their memory. */
  Measured measure(Query query, boolean afterRestart) throws IOException, InterruptedException {
    Optional<Measured> earlier = journal.find(query);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    if (afterRestart) {
      node.restart();
    }
    rest();
    try (var connection = new RiakConnection(node.address())) {
      double beforeCpuSeconds = cpu.seconds();
      long beforeBytes = node.resetPeak();
      long startNanos = System.nanoTime();
      Reply reply = connection.query(query.encoding(), query.sql());
      Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
      Duration used = Duration.ofMillis(Math.round(1000 * (cpu.seconds() - beforeCpuSeconds)));
      check(query, reply);
      if (reply.error() != null) {
        // An error cancels nothing: the peak may still be to come.
        node.settle();
      }
      long peakBytes = Math.max(0, node.peakBytes() - beforeBytes);
      var measured = new Measured(query, peakBytes, elapsed, used, reply.error() == null);
      journal.add(measured);
      return measured;
    }
  }

  private void check(Query query, Reply reply) throws IOException {
    RiakError error = reply.error();
    if (error == null) {
      if (query.workload().rowsMatched() > 0 && reply.rows() != query.workload().rowsReturned()) {
        throw new IOException(
            "the table on the node holds other readings; choose a new --table. Expected %d rows, got %d from: %s"
                .formatted(query.workload().rowsReturned(), reply.rows(), query.sql()));
      }
    } else if (error.code() != RiakError.RESULT_TOO_BIG && error.code() != RiakError.TIMEOUT) {
      throw new IOException("error " + error.code() + " (" + error.message() + "): " + query.sql());
    } else if (!stockLimits) {
      throw new IOException(
          "the node's own limits stopped a query (error %d): raise max_returned_data_size and timeout"
              .formatted(error.code()));
    }
  }

  /** Lifts the cap, and returns once the node has given back all the memory that it will. */
  void rest() throws IOException, InterruptedException {
    node.setHeadroom(UNCAPPED_BYTES);
    if (collectCommand == null) {
      node.settle();
      return;
    }
    for (int i = 0; i < MAX_COLLECTIONS; i++) {
      long beforeBytes = node.residentBytes();
      var shell =
          new ProcessBuilder("sh", "-c", collectCommand, "sh", Addresses.format(node.address()));
      Child.Exit exit = Child.run(shell, Duration.ofMinutes(2));
      if (exit.status() != 0) {
        throw new IOException("the --collect command failed:\n" + exit.output());
      }
      if (beforeBytes - node.residentBytes() < RESTED_BYTES) {
        return;
      }
    }
  }
}
