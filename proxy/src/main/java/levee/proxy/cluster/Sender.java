package levee.proxy.cluster;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends Levee's own statements, over a bounded pool of links. Any thread may ask; futures complete
 * on one event loop, and fail with a {@link RiakException} or an IOException. Nothing here is
 * priced: a SELECT goes through {@link GatedQueries}.
 */
public final class Sender {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
  private static final int MAX_LINKS = 32;

  private final Connector connector;
  private final EventLoop loop;
  private final Deque<NodeConnections> idle = new ArrayDeque<>();

  /** Each client and each count waits for one statement at most, which bounds this. */
  private final Deque<CompletableFuture<NodeConnections>> waiting = new ArrayDeque<>();

  private final Set<String> missingGrants = new HashSet<>();
  private int links;

  public Sender(Connector connector, EventLoop loop) {
    this.connector = connector;
    this.loop = loop;
  }

  /** Asks one node, in TTB, for a small result. */
  public CompletableFuture<Result> ask(int node, ByteString sql) {
    return withLink(link -> link.ask(node, query(link, Encoding.TTB, sql)))
        .thenApply(Results::read);
  }

  /** As {@link #ask}, of any healthy node, and of one more if the connection fails. */
  public CompletableFuture<Result> askAnyNode(int preferred, ByteString sql) {
    return exchange(preferred, allocator -> QueryFrames.query(allocator, Encoding.TTB, sql))
        .thenApply(Results::read);
  }

  /** As {@link #askAnyNode}, for any harmless request. The reply's frame needs no release. */
  public CompletableFuture<ByteBuf> exchange(
      int preferred, Function<ByteBufAllocator, ByteBuf> request) {
    return withLink(link -> link.askAnyNode(preferred, () -> request.apply(link.allocator())));
  }

  /** Runs a query and discards its rows, then hangs up, so that the node keeps none of them. */
  public CompletableFuture<ReplySummary> drain(int node, ByteString sql, Encoding encoding) {
    return withLink(
        link -> {
          CompletableFuture<ReplySummary> drained = new CompletableFuture<>();
          link.send(
              node,
              query(link, encoding, sql),
              ReplyKind.QUERY,
              new ReplyReceiver() {
                @Override
                public void onChunk(ByteBuf chunk) {
                  chunk.release();
                }

                @Override
                public void onEnd(ReplySummary summary) {
                  link.hangUp();
                  drained.complete(summary);
                }

                @Override
                public void onFailure(NodeException failure) {
                  drained.completeExceptionally(failure);
                }
              });
          return drained;
        });
  }

  private static ByteBuf query(NodeConnections link, Encoding encoding, ByteString sql) {
    return QueryFrames.query(link.allocator(), encoding, sql);
  }

  private <T> CompletableFuture<T> withLink(Function<NodeConnections, CompletableFuture<T>> use) {
    CompletableFuture<NodeConnections> lent = new CompletableFuture<>();
    CompletableFuture<T> result =
        lent.thenCompose(
            link -> use.apply(link).whenComplete((value, failure) -> onDone(link, failure)));
    loop.execute(() -> lend(lent));
    return result;
  }

  private void lend(CompletableFuture<NodeConnections> borrower) {
    if (!idle.isEmpty()) {
      borrower.complete(idle.pop());
    } else if (links < MAX_LINKS) {
      links++;
      borrower.complete(NodeConnections.ofService(connector, loop));
    } else {
      waiting.add(borrower);
    }
  }

  private void onDone(NodeConnections link, @Nullable Throwable failure) {
    if (failure != null) {
      Failures.missingGrant(failure)
          .filter(missingGrants::add)
          .ifPresent(grant -> LOG.warn("the service account lacks the grant {}", grant));
    }
    idle.push(link);
    CompletableFuture<NodeConnections> borrower = waiting.poll();
    if (borrower != null) {
      loop.execute(() -> lend(borrower));
    }
  }
}
