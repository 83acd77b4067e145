package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.Logins;
import levee.protocol.wire.ReplyKind;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.RiakUser;
import levee.proxy.door.LoginCheck;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;
import levee.proxy.plan.RefusalReason;

/**
 * Checks the credentials of a secured cluster's client. A node judges them as a login on its
 * protocol buffers port, where the client's SELECTs will run, once for each connection.
 */
final class BasicLogin {
  private static final String SCHEME = "Basic ";

  private final Connector connector;
  private final Forwarder forwarder;
  private final LoginCheck check;

  BasicLogin(Connector connector, Forwarder forwarder, LoginCheck check) {
    this.connector = connector;
    this.forwarder = forwarder;
    this.check = check;
  }

  static HttpError unauthorized() {
    return new HttpError(
        HttpResponseStatus.UNAUTHORIZED,
        RefusalReason.INVALID,
        "Riak's security is on, and the request has no Basic credentials that Riak accepts");
  }

  /** Fails with an {@link HttpError} or a {@link RefusedException} unless they are right. */
  CompletableFuture<RiakUser> logIn(Exchange exchange) {
    List<String> headers = exchange.head().headers().getAll(HttpHeaderNames.AUTHORIZATION);
    if (headers.size() != 1) {
      return failedFuture(unauthorized());
    }
    HttpCaller client = exchange.client();
    HttpCaller.Login known = client.login();
    if (known != null && known.authorization().equals(headers.get(0))) {
      return known.user().needsNoPassword()
          ? failedFuture(LoginCheck.trustedSource())
          : completedFuture(known.user());
    }
    ByteBuf frame = Unpooled.wrappedBuffer(loginFrame(headers.get(0)));
    client.setLogin(null);
    client.replaceConnections(new NodeConnections(connector, client.connections().loop()));
    var login =
        new Forwarder.Forwarded(
            frame::retainedDuplicate,
            ConnectionChoice.OWN,
            ReplyKind.SINGLE,
            Resend.SAFE,
            ReplyRelay.Hold.WHOLE,
            Destination.ANY_NODE);
    return forwarder
        .forward(
            login,
            client.connections(),
            client,
            (summary, reply, resent) -> {
              reply.discard();
              return summary.error() == null ? completedFuture(null) : failedFuture(unauthorized());
            })
        .thenCompose(accepted -> check.admit(client, frame))
        .thenApply(
            user -> {
              client.setLogin(new HttpCaller.Login(headers.get(0), user));
              return user;
            });
  }

  private static byte[] loginFrame(String header) {
    String[] credentials;
    try {
      String encoded = header.startsWith(SCHEME) ? header.substring(SCHEME.length()) : "";
      credentials = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
    } catch (IllegalArgumentException e) {
      throw unauthorized();
    }
    if (credentials.length != 2) {
      throw unauthorized();
    }
    return Logins.frame(ByteString.copyFromUtf8(credentials[0]), credentials[1]);
  }
}
