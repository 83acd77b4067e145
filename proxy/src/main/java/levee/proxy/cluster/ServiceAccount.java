package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.NodeVersion;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplyKind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Levee's own way to the nodes. Any thread may ask; futures complete on one event loop, and fail
 * with a {@link RiakException} or an IOException. What is asked here scans nothing: a SELECT takes
 * these {@link #connections} through the dispatcher.
 */
public final class ServiceAccount {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceAccount.class);

  private final NodeConnections connections;
  private final Set<String> missingGrants = ConcurrentHashMap.newKeySet();

  public ServiceAccount(Connector connector, EventLoop loop) {
    connections = new NodeConnections(connector, loop);
    connector
        .serviceGreeting()
        .forEach(request -> connections.remember(Unpooled.wrappedBuffer(request)));
  }

  public NodeConnections connections() {
    return connections;
  }

  /** Logs in ahead of the first look-up, which a query waits for. A failure is left to that. */
  public void warmUp() {
    var unused =
        lookUp(Topology.NONE, () -> Frames.empty(ByteBufAllocator.DEFAULT, MessageCode.PING));
  }

  /** Asks one node, healthy or not. */
  public CompletableFuture<Result> ask(int node, ByteString sql) {
    return ask(node, () -> query(sql)).thenApply(Results::read);
  }

  /** Asks one node, healthy or not. */
  public CompletableFuture<NodeVersion> version(int node) {
    return ask(node, () -> NodeVersion.request(ByteBufAllocator.DEFAULT))
        .thenApply(NodeVersion::read);
  }

  CompletableFuture<ByteBuf> ask(int node, Supplier<ByteBuf> request) {
    return onLoop(() -> connections.ask(node, request));
  }

  /** Asks as {@link NodeConnections#lookUp} does. */
  public CompletableFuture<Result> lookUp(int preferred, ByteString sql) {
    return onLoop(() -> connections.lookUp(preferred, ReplyKind.QUERY, () -> query(sql)))
        .thenApply(Results::read);
  }

  public CompletableFuture<ByteBuf> lookUp(int preferred, Supplier<ByteBuf> request) {
    return onLoop(() -> connections.lookUp(preferred, ReplyKind.SINGLE, request));
  }

  static ByteBuf query(ByteString sql) {
    return QueryFrames.query(ByteBufAllocator.DEFAULT, Encoding.TTB, sql);
  }

  private CompletableFuture<ByteBuf> onLoop(Supplier<CompletableFuture<ByteBuf>> request) {
    return completedFuture(request)
        .thenComposeAsync(Supplier::get, connections.loop())
        .whenComplete(
            (reply, failure) ->
                Optional.ofNullable(failure)
                    .flatMap(Failures::missingGrant)
                    .filter(missingGrants::add)
                    .ifPresent(grant -> LOG.warn("the service account lacks the grant {}", grant)));
  }
}
