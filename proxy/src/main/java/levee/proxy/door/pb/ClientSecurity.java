package levee.proxy.door.pb;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.handler.ssl.SslContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplyKind;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.door.LoginCheck;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;

/** Takes a client of a secured cluster through StartTLS and its login, which a node judges. */
public final class ClientSecurity {
  /** After this many, Riak closes the connection. */
  private static final int MAX_FAILURES = 3;

  private final Supplier<SslContext> tls;
  private final TrustCheck trust;
  private final Forwarder forwarder;

  /**
   * The context is in StartTLS mode: the first write after its handler is added goes in the clear.
   */
  public ClientSecurity(Supplier<SslContext> tls, TrustCheck trust, Forwarder forwarder) {
    this.tls = tls;
    this.trust = trust;
    this.forwarder = forwarder;
  }

  /**
   * Only the request's code is read, and no node hears of anything but a login.
   *
   * @param last whether the client has sent nothing after this frame
   */
  CompletableFuture<?> handle(
      ProtobufClient client, AuthState.Unauthenticated state, ByteBuf frame, boolean last) {
    int code = Frames.code(frame);
    if (code == Logins.CODE && state instanceof AuthState.BeforeLogin before) {
      return logIn(client, frame, before.failures());
    }
    if (code != MessageCode.START_TLS || !(state instanceof AuthState.BeforeTls)) {
      client.write(state.demand(), Encoding.PROTOBUF);
    } else if (!last) {
      // Plain bytes behind StartTLS, which anyone on the path could add, must not pass for secure.
      client.close();
    } else {
      client.channel().pipeline().addFirst(tls.get().newHandler(client.channel().alloc()));
      client.write(Frames.empty(client.channel().alloc(), MessageCode.START_TLS));
      client.advanceTo(new AuthState.BeforeLogin(0));
    }
    return completedFuture(null);
  }

  private CompletableFuture<?> logIn(ProtobufClient client, ByteBuf frame, int earlierFailures) {
    return forwarder.forward(
        new Forwarder.Forwarded(
            frame::retainedDuplicate,
            ConnectionChoice.OWN,
            ReplyKind.SINGLE,
            Resend.SAFE,
            ReplyRelay.Hold.WHOLE,
            Destination.ANY_NODE),
        client.connections(),
        client,
        (summary, reply, resent) -> {
          if (summary.error() == null) {
            return new LoginCheck(trust)
                .admit(client, frame)
                .thenAccept(user -> client.advanceTo(new AuthState.LoggedIn(user)));
          }
          client.advanceTo(new AuthState.BeforeLogin(earlierFailures + 1));
          if (earlierFailures + 1 >= MAX_FAILURES) {
            reply.deliver();
            client.close();
          }
          return completedFuture(null);
        });
  }
}
