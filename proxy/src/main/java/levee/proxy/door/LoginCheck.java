package levee.proxy.door;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;

/** Lets a client in only if its password was what made Riak accept it. */
public record LoginCheck(TrustCheck trust) {
  public static RefusedException trustedSource() {
    return new RefusedException(
        RefusalReason.TRUSTED_SOURCE,
        "Riak accepts any password for this user from Levee's address, so Levee lets nobody in as"
            + " this user (security.allow_trust)");
  }

  /** Takes a login that a node has just accepted. From then on the client's connections use it. */
  public CompletableFuture<RiakUser> admit(Client client, ByteBuf login) {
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

              return user.get();
            },
            client.connections().loop());
  }
}
