package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/** Decides whether one request that got no reply is tried again, and where. */
final class Retries {
  /** A node can answer pings and still turn new connections away. */
  private static final int MAX_UNSENT_TRIES = 4;

  /** Counts the retries of all requests. */
  record Counters(Metrics.Counter unsent, Metrics.Counter lost) {
    static Counters in(Metrics metrics) {
      var retries =
          metrics.counters(
              "levee_retries_total",
              "Requests tried again, by what became of the first try.",
              "cause");
      return new Counters(retries.labels("unsent"), retries.labels("connection_lost"));
    }
  }

  private final Counters counters;
  private final NodeConnections connections;
  private final @Nullable RiakVersion version;
  private final Resend resend;
  private int unsentTries;
  private boolean resent;

  /** The version is null if a node of any will do. */
  Retries(
      Counters counters,
      NodeConnections connections,
      @Nullable RiakVersion version,
      Resend resend) {
    this.version = version;
    this.counters = counters;
    this.connections = connections;
    this.resend = resend;
  }

  /** Whether an earlier try may have run. */
  boolean wasResent() {
    return resent;
  }

  /** The node for the first try. Like the others, it fails with a {@link RefusedException}. */
  CompletableFuture<Integer> firstNode() {
    return healthyNode(Topology.NONE);
  }

  CompletableFuture<Integer> nextNode(Dispatch.Lost lost) {
    String why = "this large query may have been the cause, so it was not sent again";
    return lost.suspect()
        ? failedFuture(lost(lost.failure(), why))
        : nextNode(lost.node(), lost.failure());
  }

  CompletableFuture<Integer> nextNode(int failedNode, NodeException failure) {
    if (failure.kind() == NodeException.Kind.UNSENT) {
      if (++unsentTries == MAX_UNSENT_TRIES) {
        return failedFuture(noNode());
      }
      counters.unsent().increment();
    } else if (resent || failure.kind() != NodeException.Kind.BROKEN || resend == Resend.NEVER) {
      // After a timeout the first try may still be running, and could land after the second.
      return failedFuture(
          lost(failure, "the request was not sent again, and its outcome is unknown"));
    } else {
      resent = true;
      counters.lost().increment();
    }
    return healthyNode(failedNode);
  }

  private CompletableFuture<Integer> healthyNode(int avoided) {
    if (connections.loop().isShuttingDown()) {
      return failedFuture(new CancellationException());
    }
    return connections
        .awaitNodeOf(version, avoided)
        .exceptionallyCompose(outage -> failedFuture(noNode()));
  }

  static RefusedException lost(NodeException failure, String consequence) {
    return new RefusedException(
        RefusalReason.CONNECTION_LOST, failure.getMessage() + "; " + consequence);
  }

  private RefusedException noNode() {
    String fate = resent ? "the outcome of a first try is unknown" : "the request was not sent";
    return new RefusedException(
        RefusalReason.NO_NODE, "no node is available; " + fate + ". Retry in 5 s.");
  }
}
