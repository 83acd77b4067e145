package levee.proxy.door.pb;

import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/** A client's own credentials, which a node judges. They stay in its link, and nowhere else. */
final class LoginExchange extends Forwarding {
  /** After this many, Riak closes the connection. */
  private static final int MAX_FAILURES = 3;

  private final AuthState.BeforeLogin standing;
  private final TrustCheck users;

  LoginExchange(
      Client client,
      Inbound.Frame frame,
      Request request,
      DoorMetrics metrics,
      AuthState.BeforeLogin standing,
      TrustCheck users) {
    super(client, frame, request, metrics);
    this.standing = standing;
    this.users = users;
  }

  static Refusal trustedSource() {
    return Refusal.of(
        RefusalReason.TRUSTED_SOURCE,
        "Riak accepts any password for this user from Levee's address, so Levee lets nobody in as"
            + " this user (security.allow_trust)");
  }

  @Override
  void route(int avoided) {
    sendToHome(avoided);
  }

  @Override
  Resend resend() {
    return Resend.SAFE;
  }

  @Override
  void onReply(ReplySummary summary) {
    if (summary.error() == null) {
      when(users.onLogin(frame()), this::onVetted, this::onNotVetted);
      return;
    }
    int failures = standing.failures() + 1;
    client.advanceTo(new AuthState.BeforeLogin(failures));
    if (failures < MAX_FAILURES) {
      deliver();
    } else {
      deliverAndClose();
    }
  }

  private void onVetted(RiakUser user) {
    if (user.needsNoPassword()) {
      turnBack(trustedSource());
      return;
    }
    client.link().remember(frame());
    client.advanceTo(new AuthState.LoggedIn(user, user.accessThrough(client.link())));
    deliver();
  }

  private void onNotVetted(Throwable failure) {
    turnBack(
        Refusal.of(RefusalReason.NO_NODE, "cannot check the login: " + Failures.describe(failure)));
  }

  /** The node has accepted the login, so that connection must not carry another. */
  private void turnBack(Refusal refusal) {
    client.link().hangUp();
    refuse(refusal);
  }
}
