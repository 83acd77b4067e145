package levee.proxy.relay;

import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.security.User;
import levee.proxy.security.Users;
import levee.proxy.upstream.Failures;
import levee.proxy.verdict.Outcome;
import levee.proxy.verdict.Refusal;

/** A client's own credentials, which a node judges. They stay in its link, and nowhere else. */
final class LoginExchange extends Forwarding {
  /** After this many, Riak closes the connection. */
  private static final int MAX_FAILURES = 3;

  private final Standing.BeforeLogin standing;
  private final Users users;

  LoginExchange(
      Client client,
      Inbound.Frame frame,
      Request request,
      RelayMetrics metrics,
      Standing.BeforeLogin standing,
      Users users) {
    super(client, frame, request, metrics);
    this.standing = standing;
    this.users = users;
  }

  static Refusal trustedSource() {
    return Refusal.of(
        Outcome.TRUSTED_SOURCE,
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
    client.advanceTo(new Standing.BeforeLogin(failures));
    if (failures < MAX_FAILURES) {
      deliver();
    } else {
      deliverAndClose();
    }
  }

  private void onVetted(User user) {
    if (user.needsNoPassword()) {
      turnBack(trustedSource());
      return;
    }
    client.link().remember(frame());
    client.advanceTo(new Standing.LoggedIn(user, user.accessThrough(client.link())));
    deliver();
  }

  private void onNotVetted(Throwable failure) {
    turnBack(Refusal.of(Outcome.NO_NODE, "cannot check the login: " + Failures.describe(failure)));
  }

  /** The node has accepted the login, so that connection must not carry another. */
  private void turnBack(Refusal refusal) {
    client.link().hangUp();
    refuse(refusal);
  }
}
