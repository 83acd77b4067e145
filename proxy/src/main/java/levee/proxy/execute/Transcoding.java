package levee.proxy.execute;

import java.util.concurrent.CompletableFuture;
import levee.protocol.merge.Merger;
import levee.protocol.wire.Cover;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.NodeException;

/** Asks a protobuf SELECT in TTB, and writes the reply that Riak would have written. */
public final class Transcoding {
  /**
   * A finished query.
   *
   * @param reply for the client: the rows, Riak's error, or Levee's if it could not hold the rows
   * @param upstream what the node itself sent, for the ledger and the row counts
   */
  public record Outcome(SpooledReply reply, ReplySummary upstream) {}

  private final Spool spool;

  public Transcoding(Spool spool) {
    this.spool = spool;
  }

  /**
   * Runs a query that is already admitted. Call it on the link's loop, where the future completes;
   * it fails with a {@link NodeException}. If it is cancelled, the reply is closed when it comes.
   */
  public CompletableFuture<Outcome> run(NodeConnections link, int node, Request.Query query) {
    Assembly assembly =
        new Assembly(link, spool, new ResultBuilder(spool, query.encoding(), Merger::allRows));
    Cover cover = query.cover();
    CompletableFuture<Outcome> result = new CompletableFuture<>();
    var unused =
        assembly
            .ask(node, query.sql(), cover == null ? null : cover.context())
            .thenCompose(
                upstream -> assembly.finish().thenApply(reply -> new Outcome(reply, upstream)))
            .whenComplete(
                (outcome, failure) -> {
                  if (failure != null) {
                    var unusedToo =
                        assembly
                            .discard()
                            .whenComplete(
                                (progress, again) -> result.completeExceptionally(failure));
                  } else if (!result.complete(outcome)) {
                    outcome.reply().close();
                  }
                });
    return result;
  }
}
