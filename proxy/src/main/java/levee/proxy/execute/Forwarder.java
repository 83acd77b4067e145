package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.NodeException;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/**
 * Relays requests that scan nothing. Each goes to its client's node, at once unless it is a {@link
 * LongStatement}.
 */
public final class Forwarder {
  /**
   * A request as its client sent it.
   *
   * @param frame gives the request anew for each try
   */
  public record Forwarded(
      Supplier<ByteBuf> frame,
      ConnectionChoice choice,
      ReplyKind kind,
      Resend resend,
      ReplyRelay.Hold hold,
      Destination destination) {}

  /** Looks at a reply that has ended, before what is held of it is written. */
  @FunctionalInterface
  public interface Review {
    Review NONE = (summary, reply, resent) -> completedFuture(null);

    /**
     * If this fails, the held reply is discarded. {@code resent} says that an earlier try may have
     * run.
     */
    CompletableFuture<?> onReply(ReplySummary summary, ReplyRelay reply, boolean resent);
  }

  /** One try at a request. It is tried again only if it fails with a {@link NodeException}. */
  @FunctionalInterface
  public interface Try<T> {
    /** {@code resent} says that an earlier try may have run. */
    CompletableFuture<T> on(int node, boolean resent);
  }

  private record Replied(ReplySummary summary, boolean resent) {}

  private final Retries.Counters counters;

  public Forwarder(Metrics metrics) {
    counters = Retries.Counters.in(metrics);
  }

  /**
   * Call it on the connections' event loop. It fails with a {@link RefusedException} if the client
   * is to get an error, and with anything else if its connection must end.
   */
  public CompletableFuture<?> forward(
      Forwarded request, NodeConnections connections, ResultSink sink, Review review) {
    ReplyRelay relay = new ReplyRelay(sink, request.hold());
    return withRetries(
            connections,
            request.destination(),
            request.resend(),
            (node, resent) ->
                connections
                    .send(node, request.choice(), request.frame(), request.kind(), relay)
                    .exceptionallyCompose(
                        failure -> {
                          if (Failures.unwrap(failure) instanceof NodeException lost) {
                            relay.reset(lost);
                          }
                          return failedFuture(failure);
                        })
                    .thenApply(summary -> new Replied(summary, resent)))
        .thenCompose(replied -> review.onReply(replied.summary(), relay, replied.resent()))
        .whenComplete((reviewed, failure) -> relay.end(failure));
  }

  Retries retries(NodeConnections connections, @Nullable RiakVersion version, Resend resend) {
    return new Retries(counters, connections, version, resend);
  }

  /** Tries a request on its client's node, and on others as far as that is safe. */
  public <T> CompletableFuture<T> withRetries(
      NodeConnections connections, Destination destination, Resend resend, Try<T> request) {
    Retries retries = retries(connections, destination.version(), resend);
    LongStatement statement = destination.statement();
    Try<T> admitted = statement == null ? request : statement.reserving(request);
    return retries.firstNode().thenCompose(node -> send(admitted, node, retries));
  }

  private static <T> CompletableFuture<T> send(Try<T> request, int node, Retries retries) {
    return request
        .on(node, retries.wasResent())
        .exceptionallyCompose(
            failure ->
                Failures.unwrap(failure) instanceof NodeException lost
                    ? retries.nextNode(node, lost).thenCompose(next -> send(request, next, retries))
                    : failedFuture(failure));
  }
}
