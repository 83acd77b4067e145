package levee.testbed.evaluation;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.TestNode;

/** Runs queries on a capped node, lets it die, and times its repair. */
final class Outages {
  enum Outcome {
    ANSWERED,
    REFUSED,
    FAILED
  }

  /**
   * One query's outcome, and the rise in the node's memory, which a kill cuts short.
   *
   * @param refused whether an error came back while the node lived, even if it passed its cap
   */
  record Step(Outcome outcome, boolean refused, long peakBytes) {}

  private final Bench bench;
  private final List<Duration> repairs = new ArrayList<>();

  Outages(Bench bench) {
    this.bench = bench;
  }

  /**
   * Sends the queries in turn, to the node or to a guard before it. Each finds the node at rest.
   */
  List<Step> run(InetSocketAddress server, List<Query> queries, long headroomBytes)
      throws IOException, InterruptedException {
    var steps = new ArrayList<Step>();
    for (Query query : queries) {
      bench.rest();
      steps.add(send(server, query, headroomBytes));
    }
    bench.rest();
    return steps;
  }

  /** Sends one query, with this much free above what the node holds now. */
  Step send(InetSocketAddress server, Query query, long headroomBytes)
      throws IOException, InterruptedException {
    TestNode node = bench.node();
    node.setHeadroom(headroomBytes);
    long beforeBytes = node.resetPeak();
    int crashes = node.crashes();
    boolean answered = false;
    try (var connection = new RiakConnection(server)) {
      answered = connection.query(query.encoding(), query.sql()).error() == null;
    } catch (IOException e) {
      if (node.crashes() == crashes) {
        throw e;
      }
    }
    long peakBytes = node.peakBytes() - beforeBytes;
    if (node.crashes() == crashes) {
      return new Step(answered ? Outcome.ANSWERED : Outcome.REFUSED, !answered, peakBytes);
    }
    boolean killed = !node.alive();
    if (killed) {
      long startNanos = System.nanoTime();
      node.restart();
      repairs.add(Duration.ofNanos(System.nanoTime() - startNanos));
    }
    return new Step(Outcome.FAILED, !answered && !killed, peakBytes);
  }

  /** From each kill until the node served again. */
  List<Duration> repairs() {
    return List.copyOf(repairs);
  }
}
