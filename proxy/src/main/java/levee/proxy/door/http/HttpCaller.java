package levee.proxy.door.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.proxy.cluster.HttpConnection;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.RiakUser;
import levee.proxy.door.Client;
import levee.proxy.query.VerdictLog;
import org.jspecify.annotations.Nullable;

/** A client of this door, with its login and its connection to a node's HTTP port. */
final class HttpCaller extends Client {
  /** Credentials that a node has accepted, as the header that carried them. */
  record Login(String authorization, RiakUser user) {}

  private @Nullable Login login;
  private @Nullable HttpConnection upstream;

  HttpCaller(SocketChannel channel, NodeConnections connections, VerdictLog log) {
    super(channel, connections, log);
  }

  @Nullable Login login() {
    return login;
  }

  void setLogin(@Nullable Login accepted) {
    login = accepted;
  }

  boolean usesTls() {
    return channel().pipeline().get(SslHandler.class) != null;
  }

  /** Its connection if that leads to the node, or else a new one in its place. */
  CompletableFuture<HttpConnection> upstream(
      int node, Supplier<CompletableFuture<HttpConnection>> open) {
    if (upstream != null && upstream.isIdleTo(node)) {
      return completedFuture(upstream);
    }
    closeUpstream();
    return open.get().thenApply(opened -> upstream = opened);
  }

  void closeUpstream() {
    if (upstream != null) {
      upstream.close();
    }
  }
}
