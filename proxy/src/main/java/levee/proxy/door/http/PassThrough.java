package levee.proxy.door.http;

import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.NetUtil;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntPredicate;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.HttpConnection;
import levee.proxy.cluster.NodeException;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.Resend;
import org.jspecify.annotations.Nullable;

/** Sends requests to the HTTP port of their client's node, and of another if that is safe. */
final class PassThrough {
  /** A body of up to this size is held, so that its request can be tried again. */
  static final int HELD_BYTES = 64 * 1024;

  private static final int NOT_FOUND = HttpResponseStatus.NOT_FOUND.code();
  private static final int CONFLICT = HttpResponseStatus.CONFLICT.code();

  private final Connector connector;
  private final int port;
  private final Forwarder forwarder;

  PassThrough(Connector connector, int port, Forwarder forwarder) {
    this.connector = connector;
    this.port = port;
    this.forwarder = forwarder;
  }

  /**
   * Sends the client's request: what is held of its body, and then the rest as it comes. The reply
   * is yet to be finished. It is held back if it may mean that an earlier try has worked.
   */
  CompletableFuture<NodeReply> send(
      Exchange exchange, Route route, Destination destination, Resend resend) {
    HttpRequest head = forNode(exchange, route);
    boolean whole = exchange.bodyEnded();

    return forwarder.withRetries(
        exchange.client().connections(),
        destination,
        whole ? resend : Resend.NEVER,
        (node, resent) ->
            connect(exchange, node)
                .thenCompose(
                    connection -> {
                      IntPredicate doubtful =
                          status ->
                              resent
                                  && ((resend == Resend.DELETE && status == NOT_FOUND)
                                      || (resend == Resend.CREATE && status == CONFLICT));
                      var reply =
                          new NodeReply(
                              exchange,
                              connection,
                              doubtful,
                              route.kind() == Route.Kind.TS_KEYS
                                  ? new KeyUrls(exchange.origin())
                                  : null);
                      CompletableFuture<?> ended = connection.begin(head, reply);
                      upload(exchange, connection, exchange.held(), ended);
                      return ended.handle(
                          (done, failure) -> onEnded(exchange, head, reply, failure));
                    }));
  }

  /** Has a node judge the client's credentials and address. The reply is held back. */
  CompletableFuture<NodeReply> ping(Exchange exchange) {
    HttpRequest head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/ping");
    head.headers()
        .set(
            HttpHeaderNames.AUTHORIZATION,
            exchange.head().headers().get(HttpHeaderNames.AUTHORIZATION));
    identify(head, exchange);
    return forwarder.withRetries(
        exchange.client().connections(),
        Destination.ANY_NODE,
        Resend.SAFE,
        (node, resent) ->
            connect(exchange, node)
                .thenCompose(
                    connection -> {
                      var reply = new NodeReply(exchange, connection, status -> true, null);
                      CompletableFuture<?> ended = connection.begin(head, reply);
                      var unused = connection.write(ByteString.EMPTY, true);
                      return ended.handle(
                          (done, failure) -> onEnded(exchange, head, reply, failure));
                    }));
  }

  private CompletableFuture<HttpConnection> connect(Exchange exchange, int node) {
    HttpCaller client = exchange.client();
    return client.upstream(node, () -> connector.openHttp(client.connections().loop(), node, port));
  }

  /** The body's length is stated afresh, so that a node cannot see another end than Levee has. */
  private static HttpRequest forNode(Exchange exchange, Route route) {
    HttpRequest asked = exchange.head();
    HttpRequest head =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1,
            asked.method(),
            route.target(),
            HopHeaders.without(asked.headers()));
    if (!exchange.bodyEnded() && HttpUtil.isTransferEncodingChunked(asked)) {
      HttpUtil.setTransferEncodingChunked(head, true);
    } else if (!exchange.bodyEnded()) {
      HttpUtil.setContentLength(head, HttpUtil.getContentLength(asked));
    } else if (HttpUtil.isContentLengthSet(asked) || HttpUtil.isTransferEncodingChunked(asked)) {
      HttpUtil.setContentLength(head, exchange.held().size());
    }
    if (route.kind() == Route.Kind.TS_KEYS) {
      head.headers().remove(HttpHeaderNames.ACCEPT_ENCODING);
    }
    identify(head, exchange);
    return head;
  }

  /** Riak believes X-Forwarded-For from a private address, and picks a login's source by it. */
  private static void identify(HttpRequest head, Exchange exchange) {
    head.headers()
        .set("Host", exchange.host())
        .set("X-Forwarded-For", NetUtil.toAddressString(exchange.client().address()));
  }

  private static void upload(
      Exchange exchange, HttpConnection connection, ByteString bytes, CompletableFuture<?> ended) {
    var unused =
        connection
            .write(bytes, exchange.bodyEnded())
            .thenAccept(
                more -> {
                  if (more && !ended.isDone() && !exchange.isAnswered()) {
                    uploadNext(exchange, connection, ended);
                  }
                });
  }

  private static void uploadNext(
      Exchange exchange, HttpConnection connection, CompletableFuture<?> ended) {
    var unused =
        exchange
            .nextBytes()
            .whenComplete(
                (bytes, failure) -> {
                  if (ended.isDone() || exchange.isAnswered()) {
                    return;
                  }
                  if (failure == null) {
                    upload(exchange, connection, bytes, ended);
                  } else {
                    // The node must not take what it has had for the whole.
                    ended.completeExceptionally(Failures.unwrap(failure));
                  }
                });
  }

  private static NodeReply onEnded(
      Exchange exchange, HttpRequest head, NodeReply reply, @Nullable Throwable failure) {
    if (failure != null || !isReusable(head, reply)) {
      exchange.client().closeUpstream();
    }
    if (failure != null) {
      Throwable cause = Failures.unwrap(failure);
      boolean cutShort = cause instanceof NodeException && exchange.isAnswered();
      throw cutShort ? new CancellationException() : new CompletionException(cause);
    }
    return reply;
  }

  /**
   * After a timeout, which is a 503, the late result could answer the next request. And Riak closes
   * a connection, without saying so, if it has answered without reading the body.
   */
  private static boolean isReusable(HttpRequest head, NodeReply reply) {
    HttpStatusClass status = HttpStatusClass.valueOf(reply.status());
    boolean hasBody =
        HttpUtil.isTransferEncodingChunked(head) || HttpUtil.getContentLength(head, 0L) > 0;
    boolean writes = head.method().equals(HttpMethod.POST) || head.method().equals(HttpMethod.PUT);
    return reply.keepsAlive()
        && status != HttpStatusClass.SERVER_ERROR
        && (!hasBody || (writes && status == HttpStatusClass.SUCCESS));
  }
}
