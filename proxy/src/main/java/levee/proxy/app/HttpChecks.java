package levee.proxy.app;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.HttpConnection;
import levee.proxy.cluster.NodeException;
import levee.proxy.config.HostPort;

/** Pings a node's HTTP port, which proves the port and, on a secured cluster, its TLS. */
final class HttpChecks implements HttpConnection.Receiver {
  private int status;

  private HttpChecks() {}

  static Finding run(
      Connector connector, EventLoop loop, int node, ServerSettings settings, Duration timeout)
      throws InterruptedException {
    HostPort address = new HostPort(connector.address(node).host(), settings.nodeHttpPort());
    String subject = "HTTP port " + address;
    boolean secured = settings.security().isPresent();
    HttpChecks reply = new HttpChecks();
    try {
      completedFuture(node)
          .thenComposeAsync(onLoop -> connector.openHttp(loop, node, address.port()), loop)
          .thenCompose(connection -> reply.ping(connection, address))
          .orTimeout(timeout.toNanos(), NANOSECONDS)
          .get();
    } catch (ExecutionException e) {
      String cause =
          e.getCause() instanceof NodeException lost ? lost.getMessage() : "there is no answer";
      return Finding.fail(
          subject,
          "%s; set node_http_port to that of listener.%s in riak.conf, and let this host reach it"
              .formatted(cause, secured ? "https" : "http"));
    }
    // The ping has no credentials, so a secured node must turn it down.
    return reply.status
            == (secured ? HttpResponseStatus.UNAUTHORIZED : HttpResponseStatus.OK).code()
        ? Finding.ok(subject, "answers /ping")
        : Finding.fail(
            subject,
            "answers /ping with status "
                + reply.status
                + ", as no ready node would; check node_http_port");
  }

  private CompletableFuture<?> ping(HttpConnection connection, HostPort address) {
    HttpRequest head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/ping");
    head.headers().set(HttpHeaderNames.HOST, address.toString());
    CompletableFuture<?> ended = connection.begin(head, this);
    var unused = connection.write(ByteString.EMPTY, true);
    return ended;
  }

  @Override
  public void onHead(HttpResponse head) {
    status = head.status().code();
  }

  @Override
  public void onBody(ByteBuf bytes) {}

  @Override
  public void onLull() {}
}
