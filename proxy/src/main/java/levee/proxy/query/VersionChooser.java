package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.FormWriter;
import levee.protocol.wire.Request;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/**
 * Chooses the version as which a statement is read: that of its caller's node or, if that rejects
 * it, another that a healthy node has. Its futures complete on the caller's event loop.
 */
record VersionChooser(StatementReader reader) {
  VersionChooser strict() {
    return new VersionChooser(reader.strict());
  }

  CompletableFuture<Reading> read(Request.Query query, Caller caller) {
    NodeConnections connections = caller.connections();
    List<RiakVersion> versions = connections.versions();
    if (versions.size() == 1) {
      return reader.read(versions.get(0), query, caller);
    }
    if (versions.isEmpty()) {
      return connections
          .awaitHome(Topology.NONE)
          .handle((home, outage) -> outage == null)
          .thenComposeAsync(
              found -> found ? read(query, caller) : completedFuture(noNode()), caller.loop());
    }
    int node =
        caller.preferredNode() != Topology.NONE
            ? caller.preferredNode()
            : connections.home(Topology.NONE);
    return reader
        .read(node == Topology.NONE ? versions.get(0) : connections.version(node), query, caller)
        .thenCompose(first -> ifRejectedAsAnother(first, query, caller));
  }

  private CompletableFuture<Reading> ifRejectedAsAnother(
      Reading first, Request.Query query, Caller caller) {
    return isRejection(first.statement())
        ? readAsAnother(first.version(), query, caller).thenApply(other -> other.orElse(first))
        : completedFuture(first);
  }

  /** Empty unless a healthy node has another version, and that accepts the statement. */
  CompletableFuture<Optional<Reading>> readAsAnother(
      RiakVersion tried, Request.Query query, Caller caller) {
    CompletableFuture<Optional<Reading>> found = completedFuture(Optional.empty());
    for (RiakVersion version : caller.connections().versions()) {
      if (version != tried) {
        found =
            found.thenCompose(
                earlier ->
                    earlier.isPresent()
                        ? completedFuture(earlier)
                        : readIfAccepted(version, query, caller));
      }
    }
    return found;
  }

  private CompletableFuture<Optional<Reading>> readIfAccepted(
      RiakVersion version, Request.Query query, Caller caller) {
    return reader
        .read(version, query, caller)
        .thenApply(reading -> Optional.of(reading).filter(read -> !isRejection(read.statement())));
  }

  private static boolean isRejection(ReadStatement read) {
    if (read instanceof ReadStatement.Rejected rejected) {
      return rejected.isForItsSql();
    }
    return read instanceof ReadStatement.Relayed relayed
        ? !relayed.valid()
        : read instanceof ReadStatement.Forbidden;
  }

  /** No node has told its version yet, so the statement has not been read at all. */
  private static Reading noNode() {
    String text = "no node is available; the request was not sent. Retry in 5 s.";
    return new Reading(
        RiakVersion.TS_1_5,
        new FormWriter().form(),
        new ReadStatement.Rejected(Refusal.of(RefusalReason.NO_NODE, text)));
  }
}
