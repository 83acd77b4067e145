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
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;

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

  static RefusedException trustedSource() {
    return new RefusedException(
        RefusalReason.TRUSTED_SOURCE,
        "Riak accepts any password for this user from Levee's address, so Levee lets nobody in as"
            + " this user (security.allow_trust)");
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
            ReplyRelay.Hold.WHOLE),
        client.connections(),
        client,
        (summary, reply, resent) -> {
          if (summary.error() == null) {
            return admitUnlessTrusted(client, frame);
          }
          client.advanceTo(new AuthState.BeforeLogin(earlierFailures + 1));
          if (earlierFailures + 1 >= MAX_FAILURES) {
            reply.deliver();
            client.close();
          }
          return completedFuture(null);
        });
  }

  private CompletableFuture<?> admitUnlessTrusted(ProtobufClient client, ByteBuf login) {
    return trust
        .onLogin(login)
        .handleAsync(
            (user, failure) -> {
              if (failure != null || user.isEmpty()) {
                // The node has accepted the login, so that connection must not carry a request.
                client.connections().disconnect();
                throw failure == null
                    ? trustedSource()
                    : new RefusedException(
                        RefusalReason.NO_NODE,
                        "cannot check the login: " + Failures.describe(failure));
              }
              client.connections().remember(login);
              client.advanceTo(new AuthState.LoggedIn(user.get()));
              return user;
            },
            client.connections().loop());
  }
}
