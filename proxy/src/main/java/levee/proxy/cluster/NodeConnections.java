package levee.proxy.cluster;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.wire.Frames;
import levee.protocol.wire.ReplyKind;
import org.jspecify.annotations.Nullable;

/**
 * One client's way to the cluster: at most one connection to each node, opened when first needed
 * and replaced when spoiled, without the client seeing either. It carries one request at a time,
 * and is used only on its event loop.
 */
public final class NodeConnections {
  private final Connector connector;
  private final EventLoop loop;
  private final @Nullable NodeConnection[] connections;

  /** Requests that set a connection's state, by message code, to repeat on each new connection. */
  private final Map<Integer, byte[]> greeting = new LinkedHashMap<>();

  private int home = Topology.NONE;
  private @Nullable NodeConnection latest;
  private boolean closed;

  public NodeConnections(Connector connector, EventLoop loop) {
    this.connector = connector;
    this.loop = loop;
    this.connections = new NodeConnection[connector.topology().size()];
  }

  /** A link for Levee's own requests, logged in as the service account if there is one. */
  static NodeConnections ofService(Connector connector, EventLoop loop) {
    NodeConnections link = new NodeConnections(connector, loop);
    connector.serviceGreeting().forEach(request -> link.remember(Unpooled.wrappedBuffer(request)));
    return link;
  }

  public EventLoop loop() {
    return loop;
  }

  public ByteBufAllocator allocator() {
    return ByteBufAllocator.DEFAULT;
  }

  /**
   * The node that this client's requests go to while it stays healthy, or {@link Topology#NONE} if
   * no node is. The avoided node is used only if there is no other.
   */
  public int home(int avoided) {
    home = connector.topology().pick(home, avoided);
    return home;
  }

  /** As {@link #home}, but waits a bounded time for a node; then a {@link NodeException}. */
  public CompletableFuture<Integer> awaitHome(int avoided) {
    return connector.awaitNode(loop, home, avoided).thenApply(node -> home = node);
  }

  /** Takes over the request, and releases it. The receiver may be called before this returns. */
  public void send(int node, ByteBuf request, ReplyKind kind, ReplyReceiver receiver) {
    latest = connections[node];
    if (latest != null && latest.channel().isActive()) {
      latest.send(request, kind, receiver);
      return;
    }
    var unused =
        open(node)
            .whenComplete(
                (connection, failure) -> {
                  if (failure == null) {
                    latest = connection;
                    connection.send(request, kind, receiver);
                  } else {
                    request.release();
                    Throwable cause = Failures.unwrap(failure);
                    receiver.onFailure(NodeException.unsent(Failures.describe(cause), cause));
                  }
                });
  }

  private CompletableFuture<NodeConnection> open(int node) {
    return connector
        .open(loop, node, () -> connector.patience(node).toNanos(), greeting.values())
        .thenApply(
            connection -> {
              connections[node] = connection;
              if (closed) {
                connection.close();
              }
              return connection;
            });
  }

  /** Sends a harmless request whose reply is small; see {@link WholeReply#frame}. */
  public CompletableFuture<ByteBuf> ask(int node, ByteBuf request) {
    WholeReply reply = new WholeReply();
    send(node, request, ReplyKind.SINGLE, reply);
    return reply.frame();
  }

  /** As {@link #ask}, of any healthy node, and of one more if the connection fails. */
  public CompletableFuture<ByteBuf> askAnyNode(int preferred, Supplier<ByteBuf> request) {
    return connector
        .awaitNode(loop, preferred, Topology.NONE)
        .thenCompose(
            first ->
                ask(first, request.get())
                    .exceptionallyCompose(
                        failure ->
                            Failures.unwrap(failure) instanceof NodeException
                                ? awaitHome(first).thenCompose(second -> ask(second, request.get()))
                                : CompletableFuture.failedFuture(failure)));
  }

  /** Stops reading the present reply, so that the node's socket fills and not Levee's memory. */
  public void pause() {
    if (latest != null) {
      latest.setPaused(true);
    }
  }

  public void resume() {
    if (latest != null) {
      latest.setPaused(false);
    }
  }

  /** Notes a request that has set the state of the latest connection, which the others now lack. */
  public void remember(ByteBuf request) {
    greeting.put(Frames.code(request), ByteBufUtil.getBytes(request));
    for (NodeConnection connection : connections) {
      if (connection != null && connection != latest) {
        connection.close();
      }
    }
  }

  /** Closes the connection that was used last. A request still on it fails as abandoned. */
  public void hangUp() {
    if (latest != null) {
      latest.close();
    }
  }

  public void close() {
    closed = true;
    hangUpAll();
  }

  /** Closes the connection to each node. The next request opens another. */
  public void hangUpAll() {
    for (NodeConnection connection : connections) {
      if (connection != null) {
        connection.close();
      }
    }
  }
}
